using UnityEngine;
using UnityEngine.XR.ARFoundation;

namespace Covary;

/// <summary>What is under a point of the screen, for laws to compare with what code makes of it.</summary>
internal static class Sight
{
    /// <summary>The nearest point of a real surface.</summary>
    public static Vector3? SurfaceAt(Vector2 pixel)
    {
        var ray = ARRaycastManager.Sight(pixel);
        float? Reach(Surface surface) => surface.Raycast(ray, true, out var distance) ? distance : null;
        return Stage.Scene.planes.Min(Reach) is { } nearest ? ray.GetPoint(nearest) : null;
    }

    /// <summary>Whether the first thing there is an object that a call has made.</summary>
    public static bool IsSpawnedAt(Vector2 pixel) => Physics.Raycast(ARRaycastManager.Sight(pixel), out var hit)
        && Array.Exists(Stage.Scene.spawned, made => hit.collider.transform.IsChildOf(made.transform));
}
