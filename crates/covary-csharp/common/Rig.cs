namespace Covary;

/// <summary>A game object as a scene or a prefab has it.</summary>
/// <param name="Placement">Its local position, rotation and scale, in ten numbers.</param>
internal sealed record Body(string Name, string Tag, int Layer, float[] Placement, List<Body> Children);

/// <summary>What a field of a script refers to.</summary>
/// <param name="Path">The way to it from the script's own object, if it is that or lies below it.</param>
internal sealed record Link(Body? Body, bool IsPrefab, string? Path, bool? HasParent);

/// <summary>Where the project's scenes and prefabs put a script.</summary>
/// <param name="HasParent">Null if that is not known, or differs from one to another.</param>
internal sealed record Rig(Body Body, bool? HasParent, Dictionary<string, Link> Links);
