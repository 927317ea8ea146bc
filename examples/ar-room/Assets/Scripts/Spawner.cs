using System.Collections.Generic;
using UnityEngine;
using UnityEngine.XR.ARFoundation;
using UnityEngine.XR.ARSubsystems;

/// <summary>Stands a copy of a prefab on a free spot that is tapped, turned the way that the viewer looks.</summary>
[RequireComponent(typeof(ARRaycastManager))]
public class Spawner : MonoBehaviour
{
    [SerializeField] GameObject prefab;

    readonly List<ARRaycastHit> hits = new List<ARRaycastHit>();
    ARRaycastManager raycaster;
    Camera viewer;

    void Awake()
    {
        raycaster = GetComponent<ARRaycastManager>();
        viewer = Camera.main;
    }

    void Update()
    {
        if (Input.touchCount == 0)
            return;
        var touch = Input.GetTouch(0);
        if (touch.phase != TouchPhase.Began)
            return;
        var ray = viewer.ScreenPointToRay(touch.position);
        if (Physics.Raycast(ray, out var touched) && touched.collider.CompareTag("Placed"))
            return;
        if (!raycaster.Raycast(touch.position, hits, TrackableType.PlaneWithinPolygon))
            return;
        var heading = Quaternion.Euler(0, viewer.transform.eulerAngles.y, 0);
        var copy = Instantiate(prefab, hits[0].pose.position, heading);
        copy.tag = "Placed";
    }
}
