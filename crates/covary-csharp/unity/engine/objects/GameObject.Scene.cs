using Covary;

namespace UnityEngine;

public sealed partial class GameObject
{
    /// <summary>A prefab is in no scene.</summary>
    [Uses]
    public SceneManagement.Scene scene => transform.root.gameObject is { IsPrefab: false } top
        ? new() { isLoaded = true, IsLasting = top.IsLasting }
        : default;

    /// <summary>Whether DontDestroyOnLoad has moved it to the scene that Unity keeps for such objects.</summary>
    internal bool IsLasting { get; set; }

    internal bool IsPrefab { get; set; }

    private bool IsCopy { get; init; }
}
