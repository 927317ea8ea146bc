using System.Collections.Generic;
using UnityEngine;
using UnityEngine.XR.ARFoundation;
using UnityEngine.XR.ARSubsystems;

/// <summary>A marker that lies on the plane under the middle of the screen, and hides when there is none.</summary>
public class Reticle : MonoBehaviour
{
    [SerializeField] ARRaycastManager raycaster;
    [SerializeField] GameObject marker;

    readonly List<ARRaycastHit> hits = new List<ARRaycastHit>();

    void Update()
    {
        var middle = new Vector2(Screen.width / 2f, Screen.height / 2f);
        var found = raycaster.Raycast(middle, hits, TrackableType.PlaneWithinPolygon);
        marker.SetActive(found);
        if (!found)
            return;
        var pose = hits[0].pose;
        marker.transform.SetPositionAndRotation(pose.position, pose.rotation);
    }
}
