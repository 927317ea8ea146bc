using Covary;
using UnityEngine.XR.ARSubsystems;

namespace UnityEngine.XR.ARFoundation;

public readonly record struct ARRaycastHit : IComparable<ARRaycastHit>
{
    /// <summary>A hit in the middle of a plane of its own.</summary>
    public ARRaycastHit(Pose pose, float distance)
        : this(pose, distance, TrackableType.PlaneWithinPolygon, ARWorld.FurnishPlane(pose))
    {
    }

    internal ARRaycastHit(Pose pose, float distance, TrackableType hitType, ARTrackable? trackable) =>
        (this.pose, this.distance, this.hitType, this.trackable) = (pose, distance, hitType, trackable);

    public Pose pose { get; }

    public float distance { get; }

    public TrackableType hitType { get; }

    public ARTrackable? trackable { get; }

    [Uses]
    public TrackableId trackableId => trackable?.trackableId ?? TrackableId.invalidId;

    public int CompareTo(ARRaycastHit other) => distance.CompareTo(other.distance);
}

/// <summary>Feature points and depth cover the surfaces. Images and faces are never hit.</summary>
public sealed class ARRaycastManager : MonoBehaviour
{
    internal const string Planes = "/planes", CameraPosition = "/camera.transform.position",
        CameraRotation = "/camera.transform.rotation", FieldOfView = "/camera.fieldOfView",
        Platform = "/device.isARKit";

    private const TrackableType Bounded = TrackableType.Planes | TrackableType.FeaturePoint | TrackableType.Depth;

    [Uses(Planes, CameraPosition, CameraRotation, FieldOfView, Platform)]
    public bool Raycast(
        Vector2 screenPoint, List<ARRaycastHit> hitResults, TrackableType trackableTypes = TrackableType.AllTypes) =>
        Cast(RayThrough(screenPoint), hitResults, trackableTypes);

    [Uses(Planes, Platform)]
    public bool Raycast(
        Ray ray, List<ARRaycastHit> hitResults, TrackableType trackableTypes = TrackableType.AllTypes) =>
        Cast(ray, hitResults, trackableTypes);

    /// <summary>
    /// A point beyond the screen counts as on its edge. Distances count from the device, not from the near clipping
    /// plane.
    /// </summary>
    internal static Ray RayThrough(Vector2 screenPoint)
    {
        Stage.Scene.device.Pixels.Add(screenPoint);
        return Sight(screenPoint);
    }

    internal static Ray Sight(Vector2 screenPoint)
    {
        var camera = Stage.Scene.camera;
        var seen = camera.ScreenToViewportPoint(screenPoint);
        var ray = camera.ViewportPointToRay(new(Mathf.Clamp01(seen.x), Mathf.Clamp01(seen.y)));
        return new Ray(camera.transform.position, ray.direction);
    }

    /// <summary>
    /// On ARCore, y is the plane's normal and x is at right angles to the ray. Its z points back at the device, which
    /// is away from it in Unity's left-handed axes.
    /// </summary>
    private static Quaternion Turn(Surface surface, Ray ray)
    {
        var normal = surface.rotation * Vector3.up;
        var along = Vector3.ProjectOnPlane(ray.direction, normal);
        return Stage.Scene.device.isARKit || along == Vector3.zero
            ? surface.rotation
            : Quaternion.LookRotation(along, normal);
    }

    /// <summary>Gives one hit for each surface, whose type holds all the wanted types that it satisfies.</summary>
    internal static bool Cast(Ray ray, List<ARRaycastHit> hitResults, TrackableType wanted)
    {
        ArgumentNullException.ThrowIfNull(hitResults);
        OriginWatch.RequireUnmoved();
        hitResults.Clear();
        var surfaces = Stage.Scene.device.isTracking ? Stage.Scene.planes : [];
        for (var index = 0; index < surfaces.Length; index++)
        {
            var surface = surfaces[index];
            if (!surface.Raycast(ray, false, out var distance))
            {
                continue;
            }
            var type = wanted & (surface.Raycast(ray, true, out _) ? Bounded : TrackableType.PlaneWithinInfinity);
            if (type != TrackableType.None)
            {
                var plane = (type & TrackableType.Planes) != 0 ? ARWorld.Current.PlaneOf(index) : null;
                hitResults.Add(new(new Pose(ray.GetPoint(distance), Turn(surface, ray)), distance, type, plane));
            }
        }
        hitResults.Sort();
        return hitResults.Count > 0;
    }
}
