using System.Collections.Generic;
using UnityEngine;
using UnityEngine.XR.ARFoundation;
using UnityEngine.XR.ARSubsystems;

/// <summary>Slides an object over the planes, under the one finger that came down on it.</summary>
[RequireComponent(typeof(Collider))]
public class Dragger : MonoBehaviour
{
    [SerializeField] ARRaycastManager raycaster;

    readonly List<ARRaycastHit> hits = new List<ARRaycastHit>();
    bool held;

    void Update()
    {
        if (Input.touchCount != 1)
        {
            held = false;
            return;
        }
        var touch = Input.GetTouch(0);
        if (touch.phase == TouchPhase.Began)
            held = IsUnder(touch.position);
        else if (held && touch.phase == TouchPhase.Moved)
            MoveTo(touch.position);
    }

    bool IsUnder(Vector2 touch)
    {
        var ray = Camera.main.ScreenPointToRay(touch);
        return Physics.Raycast(ray, out var touched) && touched.transform.IsChildOf(transform);
    }

    public void MoveTo(Vector2 touch)
    {
        if (raycaster.Raycast(touch, hits, TrackableType.PlaneWithinPolygon))
            transform.position = hits[0].pose.position;
    }
}
