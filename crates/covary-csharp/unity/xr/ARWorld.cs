using UnityEngine;
using UnityEngine.XR.ARFoundation;
using UnityEngine.XR.ARSubsystems;

namespace Covary;

/// <summary>What the session knows of a scene. Every surface is a plane from the start.</summary>
internal sealed class ARWorld
{
    private readonly List<(Surface Surface, ARPlane Plane)> detected = [];
    private ulong lastId;

    public static ARWorld Current => Stage.State<ARWorld>();

    public Transform TrackablesParent => field ??= Stage.Furnish("Trackables").transform;

    public IEnumerable<ARPlane> Planes
    {
        get
        {
            SyncPlanes();
            return detected.Select(entry => entry.Plane).Where(plane => plane != null);
        }
    }

    /// <summary>The live components of a type. Unlike FindObjectsOfType, it never supplies one.</summary>
    public static IEnumerable<T> All<T>() where T : Component =>
        Stage.Objects.SelectMany(host => host.Components).OfType<T>().Where(component => component != null);

    public static ARPlane FurnishPlane(Pose pose)
    {
        var host = Stage.Furnish("ARPlane");
        host.transform.SetPositionAndRotation(pose.position, pose.rotation);
        return (ARPlane)host.Attach(typeof(ARPlane));
    }

    public TrackableId NewId() => new(2, ++lastId);

    public ARPlane PlaneOf(int surface)
    {
        SyncPlanes();
        return detected[surface].Plane;
    }

    /// <summary>Brings the planes' objects into step with the scene's surfaces.</summary>
    public void SyncPlanes()
    {
        OriginWatch.RequireUnmoved();
        var surfaces = Stage.Scene.planes;
        while (detected.Count > surfaces.Length)
        {
            if (detected[^1].Plane is var lost && lost != null)
            {
                UnityEngine.Object.DestroyImmediate(lost.gameObject);
            }
            detected.RemoveAt(detected.Count - 1);
        }
        for (var index = 0; index < surfaces.Length; index++)
        {
            var surface = surfaces[index];
            if (index == detected.Count)
            {
                detected.Add((surface, Detect(surface, index)));
            }
            else if (detected[index] is var (shown, plane) && !Same(shown, surface) && plane != null)
            {
                plane.transform.SetPositionAndRotation(surface.position, surface.rotation);
                plane.size = surface.size;
                detected[index] = (surface, plane);
            }
        }
    }

    /// <summary>Moves a session's origin, and with it the device and all that is real, while content stays.</summary>
    public void MoveOrigin(Transform origin, Vector3 shift, Quaternion turn)
    {
        var pivot = origin.position;
        Vector3 Moved(Vector3 point) => pivot + shift + turn * (point - pivot);
        Transform[] carried =
        [
            origin, TrackablesParent, Stage.Scene.camera.transform,
            .. All<ARTrackable>().Select(trackable => trackable.transform),
        ];
        // One may be another's parent, so all are read before any is moved, and parents go first.
        var targets = carried.OrderBy(Depth).Select(part => (part, Moved(part.position), turn * part.rotation));
        foreach (var (part, position, rotation) in targets.ToList())
        {
            part.SetPositionAndRotation(position, rotation);
        }
        Stage.Scene.planes = Array.ConvertAll(
            Stage.Scene.planes, surface => new Surface(Moved(surface.position), turn * surface.rotation, surface.size));

        static int Depth(Transform part) => part.parent is { } parent ? 1 + Depth(parent) : 0;
    }

    private static bool Same(Surface a, Surface b) =>
        a.position.Equals(b.position) && a.rotation.Equals(b.rotation) && a.size.Equals(b.size);

    private static ARPlane Detect(Surface surface, int index)
    {
        var plane = FurnishPlane(new Pose(surface.position, surface.rotation));
        plane.trackableId = new TrackableId(1, (ulong)index + 1);
        plane.size = surface.size;
        plane.tag = GameObject.NoTag;
        ((MeshCollider)plane.gameObject.Attach(typeof(MeshCollider))).sharedMesh = plane.Mesh;
        return plane;
    }
}
