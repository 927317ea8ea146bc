using System.Collections.Generic;
using UnityEngine;
using UnityEngine.UI;
using UnityEngine.XR.ARFoundation;
using UnityEngine.XR.ARSubsystems;

/// <summary>Taps put down the two ends of a ruler in turn, and a label gives the length between them.</summary>
public class Ruler : MonoBehaviour
{
    [SerializeField] ARRaycastManager raycaster;
    [SerializeField] Transform start;
    [SerializeField] Transform end;
    [SerializeField] Text label;

    readonly List<ARRaycastHit> hits = new List<ARRaycastHit>();
    bool measuring;

    void Update()
    {
        if (Input.touchCount > 0 && Input.GetTouch(0).phase == TouchPhase.Began)
            Mark(Input.GetTouch(0).position);
    }

    public void Mark(Vector2 touch)
    {
        if (!raycaster.Raycast(touch, hits, TrackableType.PlaneWithinPolygon))
            return;
        var point = hits[0].pose.position;
        if (!measuring)
            start.position = point;
        end.position = point;
        measuring = !measuring;
        label.text = $"{Length() * 100:F1} cm";
    }

    public float Length()
    {
        return Vector3.Distance(start.position, end.position);
    }
}
