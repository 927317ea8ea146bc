using Microsoft.CodeAnalysis;

namespace Covary.Host;

/// <summary>An object in a scene, by the path that leads to it.</summary>
/// <param name="Host">The path of the game object that it is on, or is.</param>
/// <param name="Body">The path of that one's transform.</param>
internal sealed record Place(string Path, ITypeSymbol Type, string Host, string Body)
{
    /// <summary>Whether the way to it starts with a search. A field that keeps the result is the better way.</summary>
    public bool IsSought => Path.Split('.')[0] is "found" or "tagged" or "any";

    public static Place At(string path, ITypeSymbol type) => new(
        path,
        type,
        type.Is("GameObject") ? path : $"{path}.gameObject",
        type.Is("Transform") ? path : $"{path}.transform");
}

/// <param name="Member">The field or the property that holds it.</param>
/// <param name="Owner">The type of the object that has that member.</param>
internal sealed record Part(ISymbol Member, ITypeSymbol Owner, ITypeSymbol Type)
{
    public bool Read { get; set; }
}

/// <summary>What a method, with all that it calls, reads and writes.</summary>
internal sealed class Footprint
{
    /// <summary>Data, by path.</summary>
    public Dictionary<string, Part> Parts { get; } = [];

    /// <summary>Fields that refer to the engine's objects, by path.</summary>
    public Dictionary<string, Part> References { get; } = [];

    /// <summary>The paths of those that it compares with null, and of those that it assigns.</summary>
    public HashSet<string> Doubted { get; } = [];
    public HashSet<string> Assigned { get; } = [];

    /// <summary>Where the references that it assigns lead.</summary>
    public Dictionary<string, Place> Aliases { get; } = [];

    /// <summary>The project's fields and automatic properties that it uses, and those that it changes.</summary>
    public HashSet<ISymbol> Used { get; } = new(SymbolEqualityComparer.Default);
    public HashSet<ISymbol> Changed { get; } = new(SymbolEqualityComparer.Default);

    /// <summary>The events and delegates whose handlers it runs.</summary>
    public HashSet<ISymbol> Raised { get; } = new(SymbolEqualityComparer.Default);

    /// <summary>Components that it reaches through static members.</summary>
    public HashSet<INamedTypeSymbol> Company { get; } = new(SymbolEqualityComparer.Default);

    /// <summary>The paths of the transforms whose local position or rotation it uses.</summary>
    public HashSet<string> Local { get; } = [];

    /// <summary>The texts that it compares with tags.</summary>
    public SortedSet<string> Tags { get; } = new(StringComparer.Ordinal);

    /// <summary>Whether it computes in single precision.</summary>
    public bool Single { get; set; }

    /// <summary>Whether it does any arithmetic or geometry.</summary>
    public bool Computes { get; set; }

    /// <summary>Whether it uses the camera, the clock, input, planes or chance.</summary>
    public bool UsesWorld =>
        Parts.Keys.Any(path => path.Split('.')[0] is "camera" or "time" or "input" or "planes" or "seed");
}
