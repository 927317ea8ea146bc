using UnityEngine;
using UnityEngine.Events;

namespace Covary;

/// <summary>The simulated phone, and a record of what was asked of it.</summary>
public sealed class Device
{
    // These are fields behind properties without setters, so that they are observed and never generated.
    internal int Quits, Vibrations;
    internal string OpenedUrl = "", LoadedScene = "";

    public int quitCount => Quits;
    public int vibrationCount => Vibrations;
    public string openedUrl => OpenedUrl;

    /// <summary>The name or build index of the scene that was last asked for.</summary>
    public string loadedScene => LoadedScene;

    /// <summary>Whether a raycast's hit is turned as its plane is. On ARCore it is turned by the ray.</summary>
    public bool isARKit { get; set; } = true;

    public bool isTracking { get; set; } = true;

    /// <summary>The tag of the objects that nothing else gives one, such as arguments.</summary>
    public string tag { get; set; } = GameObject.NoTag;

    /// <summary>Whether the copy of a prefab gets a collider if it has none, and <see cref="tag"/>.</summary>
    public bool hasSolidPrefabs { get; set; }

    /// <summary>The screen points that calls have cast rays through.</summary>
    public Vector2[] pixels => [.. Pixels.Distinct()];

    internal List<Vector2> Pixels { get; } = [];
    internal ScreenOrientation Orientation { get; set; } = ScreenOrientation.Portrait;
    internal UnityAction? BeforeRender { get; set; }
}
