namespace Covary.Host;

// What a scan tells Covary. Types are written as in relation files, and values as in the worker protocol.

/// <param name="File">Empty for a name that only stands for others, such as a namespace.</param>
internal sealed record ModuleEntry(string Name, string File, string Doc, List<string> Wildcards);

internal sealed class ClassEntry(string path)
{
    public string Path => path;
    public string Module { get; init; } = "";
    public string Doc { get; init; } = "";
    public List<string> Bases { get; init; } = [];
    public List<string> DeclaredBases { get; init; } = [];
    public List<string> DeclaredFields { get; init; } = [];
    public List<string> Variants { get; init; } = [];
    public List<string> Fields { get; init; } = [];
    public bool Component { get; init; }

    /// <summary>Whether its constructor's arguments are all there is to a value of it.</summary>
    public bool Plain { get; init; }

    /// <summary>Whether its values are scenes.</summary>
    public bool Scene { get; set; }
}

/// <param name="Type">Null if it cannot be generated.</param>
/// <param name="Declared">The type as the source has it.</param>
/// <param name="Usual">The part of the type that inputs are drawn from.</param>
internal sealed record ParamEntry(string Name, string? Type, string Declared, string? Usual = null)
{
    public bool Optional { get; init; }
    public bool Unused { get; init; }

    /// <summary>It is set after the call, as in an object initialiser.</summary>
    public bool Named { get; init; }

    /// <summary>Empty, or the one default.</summary>
    public object?[] Default { get; init; } = [];

    public List<object> Compared { get; init; } = [];
}

/// <summary>A part of a scene that a method reads or writes.</summary>
/// <param name="Type">Null if it is only observed.</param>
/// <param name="Seeds">Its values in scenes and prefabs, or else in the source.</param>
internal sealed record PartEntry(string Path, string? Type, bool Read, List<object> Seeds);

internal sealed record TargetEntry(string Path, string Kind)
{
    public string? Id { get; init; }
    public string Module { get; init; } = "";
    public string? Class { get; init; }
    public string File { get; init; } = "";
    public int Line { get; init; }
    public int EndLine { get; init; }

    /// <summary>Where its declaration starts and ends in the file's text.</summary>
    public int[] Span { get; init; } = [0, 0];

    public bool Public { get; init; }
    public bool Implicit { get; init; }

    /// <summary>Whether its arguments are left for the worker to match with an overload.</summary>
    public bool Loose { get; init; }

    public List<ParamEntry> Params { get; init; } = [];

    /// <summary>The names of its <c>out</c> parameters.</summary>
    public List<string> Outputs { get; init; } = [];

    /// <summary>In a scene, the last line of the guard that it starts with.</summary>
    public int? Guard { get; init; }

    public string Signature { get; init; } = "";
    public string Doc { get; init; } = "";
    public Facts Facts { get; init; } = new();
    public bool Mutates { get; init; }
    public bool Single { get; init; }
    public bool Computes { get; init; }
    public List<PartEntry>? Scene { get; init; }
    public string? Obstacle { get; init; }
}

/// <summary>How the worker finds a target, and what it must know to call it in a scene.</summary>
/// <param name="Ordinal">Its place among the type's methods of that name.</param>
/// <param name="Watched">The parts that it may change.</param>
/// <param name="Wired">References that it follows, and that set-up may have left null.</param>
/// <param name="Touches">The fields that it uses, of those that some set-up writes.</param>
/// <param name="Statics">The types whose static fields it uses.</param>
/// <param name="Company">Components that must be in the scene, such as singletons.</param>
internal sealed record MemberEntry(
    string Type, string Name, int Ordinal,
    List<string> Watched, List<string> Wired, List<string> Touches, List<string> Statics, List<string> Company);
