using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace Covary.Host;

/// <summary>Makes a target of each function, and notes how the worker is to call it.</summary>
internal sealed class Targets(
    Semantics semantics, Shapes shapes, Staging staging, IReadOnlyList<Gap> gaps, bool isUnity)
{
    private static readonly Dictionary<string, string> Operators = new()
    {
        ["op_Addition"] = "add", ["op_Subtraction"] = "sub", ["op_Multiply"] = "mul", ["op_Division"] = "truediv",
        ["op_Modulus"] = "mod", ["op_UnaryNegation"] = "neg", ["op_BitwiseAnd"] = "and", ["op_BitwiseOr"] = "or",
        ["op_ExclusiveOr"] = "xor", ["op_Equality"] = "eq", ["op_Inequality"] = "ne", ["op_LessThan"] = "lt",
        ["op_LessThanOrEqual"] = "le", ["op_GreaterThan"] = "gt", ["op_GreaterThanOrEqual"] = "ge",
    };

    private readonly HashSet<string> taken = [];
    private readonly ILookup<string, Gap> gapsByFile = gaps.ToLookup(gap => gap.File);

    public List<TargetEntry> Entries { get; } = [];
    public Dictionary<string, (MemberEntry Entry, Footprint Footprint)> Members { get; } = [];

    /// <summary>The classes whose values are scenes.</summary>
    public HashSet<string> Scenes { get; } = [];

    public void Add(Declaration declaration, string module)
    {
        var (document, method, owner) = (declaration.Document, declaration.Method, declaration.Owner);
        var lines = document.Written.GetLineSpan(declaration.Node.Span);
        var path = Unique(declaration);
        var entry = new TargetEntry(path, path == owner ? "constructor" : "function")
        {
            Id = path == owner ? $"{owner}.{declaration.Token.ValueText}" : path,
            Module = module,
            Class = owner,
            File = document.File.Path,
            Line = document.Written.GetLineSpan(declaration.Token.Span).StartLinePosition.Line + 1,
            EndLine = lines.EndLinePosition.Line + 1,
            Span = [declaration.Node.SpanStart, declaration.Node.Span.End],
            Public = declaration.Member.Modifiers.Any(SyntaxKind.PublicKeyword),
            Signature = Facts.Header(declaration.Member),
            Doc = Facts.Doc(declaration.Member),
        };
        entry = Unreachable(declaration) is { } obstacle
            ? entry with { Loose = true, Obstacle = obstacle }
            : TryDescribe(entry, method!);
        Entries.Add(entry.Scene == null ? entry : entry with { Guard = Guard(declaration.Node) });
    }

    /// <summary>A guard is an <c>if</c> that returns, or one that holds all the rest.</summary>
    private static int? Guard(SyntaxNode method)
    {
        SyntaxNode? guard = (method as BaseMethodDeclarationSyntax)?.Body?.Statements.ToArray() switch
        {
            [IfStatementSyntax { Else: null } only] => only.Condition,
            [IfStatementSyntax { Else: null } first, ..]
                when first.Statement is ReturnStatementSyntax or BlockSyntax { Statements: [.., ReturnStatementSyntax] } =>
                first,
            _ => null,
        };
        return guard?.GetLocation().GetLineSpan().EndLinePosition.Line + 1;
    }

    /// <summary>
    /// Gives a class the constructor that the compiler or the engine supplies, unless it has one as a target.
    /// </summary>
    public void AddMaker(INamedTypeSymbol type, string module, string file)
    {
        var entry = new TargetEntry(type.Path, "constructor") { Class = type.Path, Implicit = true, Public = true };
        if (type.IsEngineObject || Scenes.Contains(type.Path))
        {
            Entries.Add(entry with { Params = [new("parts", null, "") { Optional = true }], Loose = true });
            Scenes.Add(type.Path);
        }
        else if (type is { IsAbstract: false, IsStatic: false, TypeKind: TypeKind.Class or TypeKind.Struct }
            && taken.Add(type.Path)
            && FullestMaker(type) is { } maker)
        {
            entry = TryDescribe(entry with { Module = module, File = file }, maker);
            var named = maker.Parameters.IsEmpty ? Named(type, entry) : [];
            Entries.Add(entry with { Params = [.. entry.Params, .. named] });
        }
    }

    private static IMethodSymbol? FullestMaker(INamedTypeSymbol type) => type.InstanceConstructors
        .Where(maker => maker.DeclaredAccessibility == Accessibility.Public)
        .MaxBy(maker => maker.Parameters.Length);

    /// <summary>As in an object initialiser, what is public can be given by name.</summary>
    private IEnumerable<ParamEntry> Named(INamedTypeSymbol type, TargetEntry maker) => type.Lineage
        .SelectMany(owner => owner.GetMembers())
        .Where(member => member is { IsStatic: false, InSource: true, DeclaredAccessibility: Accessibility.Public })
        .Where(member => member is IFieldSymbol { IsReadOnly: false }
            or IPropertySymbol { SetMethod.DeclaredAccessibility: Accessibility.Public, Storage: not null })
        .Select(member => Param(member.Name, member.ValueType!, maker.Facts) with { Optional = true })
        .Where(param => param.Type != null)
        .DistinctBy(param => param.Name);

    /// <summary>
    /// What an object measures from frame to frame, such as a gesture's delta. Its constructor leaves that at zero.
    /// </summary>
    private IEnumerable<ParamEntry> Readings(INamedTypeSymbol type, Footprint maker, Facts facts) => type.GetMembers()
        .OfType<IPropertySymbol>()
        .Where(own => own is { IsStatic: false, DeclaredAccessibility: Accessibility.Public, Storage: not null })
        .Where(own => own.SetMethod is { DeclaredAccessibility: not Accessibility.Public })
        .Where(own => own.Type.Name is "Single" or "Vector2" or "Vector3")
        .Where(own => !maker.Changed.Contains(own))
        .Select(own => Param(own.Name, own.Type, facts) with { Optional = true, Named = true });

    private string? Unreachable(Declaration declaration)
    {
        if (declaration.Method is not { } method)
        {
            var gap = gapsByFile[declaration.Document.File.Path]
                .FirstOrDefault(gap => gap.Span.OverlapsWith(declaration.Token.Span));
            return $"it needs {gap?.Needs ?? "code that compiles"}";
        }
        return declaration.InExtensionBlock ? "it is in an extension block"
            : IsKnown(method.ContainingType) ? null
            : $"another class is also called `{declaration.Owner}`";
    }

    private bool IsKnown(INamedTypeSymbol type) => type.IsSame(shapes.Types.GetValueOrDefault(type.Path));

    /// <summary>The first of some overloads has the plain name. The others add the types of their parameters.</summary>
    private string Unique(Declaration declaration)
    {
        var (method, owner) = (declaration.Method, declaration.Owner);
        var name = declaration.Name is "operator" or "convert" ? method?.Name ?? declaration.Name : declaration.Name;
        var full = $"{owner}.{name}{string.Concat(declaration.Parameters.Select(Suffix).DefaultIfEmpty("_"))}";
        var plain = name != "new" ? $"{owner}.{name}"
            : method is { ContainingType.IsEngineObject: false } && IsBestMaker(method) ? owner
            : full;
        var numbered = Enumerable.Range(2, int.MaxValue - 2).Select(number => $"{full}_{number}");
        return numbered.Prepend(full).Prepend(plain).First(taken.Add);
    }

    private static string Suffix(ParameterSyntax parameter) =>
        Regex.Replace($"_{parameter.Type}".Replace("[]", "s"), @"\W", "");

    private bool IsBestMaker(IMethodSymbol maker) => maker.IsSame(
        maker.ContainingType.InstanceConstructors.Where(other => !other.IsImplicitlyDeclared).MaxBy(other => (
            other.Parameters.All(parameter => Shapes.IsData(parameter.Type)),
            other.Parameters.All(parameter => shapes.Of(parameter.Type) != null),
            other.DeclaredAccessibility == Accessibility.Public,
            other.Parameters.Length)));

    private TargetEntry TryDescribe(TargetEntry entry, IMethodSymbol method) => Backstop.Try(
        () => Describe(entry, method),
        error => entry with { Loose = true, Obstacle = $"Covary failed to analyse it ({error.GetType().Name})" });

    private TargetEntry Describe(TargetEntry entry, IMethodSymbol method)
    {
        var (type, body) = (method.ContainingType, semantics.Body(method));
        var isMaker = method.MethodKind == MethodKind.Constructor;
        var actor = method.IsStatic || isMaker ? type : Actor(method);
        var owner = actor ?? type;
        var (footprint, facts) = (staging.Trace(owner, method), Facts.Of(body));
        var isScene = !isMaker && RunsInScene(method, footprint);
        var hasReceiver = isScene || !(method.IsStatic || isMaker);
        var parameters = Params(method, body, facts);
        if (isUnity && isMaker && entry.Path == type.Path)
        {
            parameters = parameters.Concat(Readings(type, footprint, facts)).DistinctBy(param => param.Name);
        }
        var parts = isScene ? staging.Parts(footprint, owner) : null;
        if (isScene)
        {
            Scenes.Add(type.Path);
        }
        Note(entry.Path, method, footprint, parts ?? [], isScene ? owner : null);
        var op = !isScene && entry.Path.EndsWith(method.Name) ? Operator(method) : null;
        var isProperty = method is { MethodKind: MethodKind.PropertyGet, Parameters: [] };
        var takesFloat = method.Parameters.Any(parameter => parameter.Type.SpecialType == SpecialType.System_Single);
        return entry with
        {
            Kind = op ?? (!hasReceiver ? entry.Kind : isProperty ? "property" : "method"),
            Public = method.DeclaredAccessibility == Accessibility.Public && IsVisible(type),
            Params = [.. hasReceiver ? parameters.Prepend(new("this", owner.Path, type.Name)) : parameters],
            Outputs = [.. method.Parameters.Where(own => own.RefKind == RefKind.Out).Select(own => own.Name)],
            Facts = facts,
            Mutates = !isScene && hasReceiver && ChangesInstance(footprint, type),
            Single = footprint.Single || isScene || takesFloat,
            Computes = footprint.Computes,
            Scene = parts,
            Obstacle = Obstacle(method, actor),
        };
    }

    private bool RunsInScene(IMethodSymbol method, Footprint footprint) => method.IsStatic
        ? isUnity && footprint.UsesWorld && method.ContainingType
            is { IsStatic: true } or { IsEngineObject: true, IsAbstract: false, IsGenericType: false }
        : method.ContainingType.IsEngineObject;

    private static string? Operator(IMethodSymbol method) =>
        method.Parameters is [var first, ..] && first.Type.IsSame(method.ContainingType)
            ? Operators.GetValueOrDefault(method.Name)
            : null;

    private static bool ChangesInstance(Footprint footprint, INamedTypeSymbol type) =>
        footprint.Changed.Any(
            field => !field.IsStatic && type.Lineage.Any(other => other.IsSame(field.ContainingType)));

    private IEnumerable<ParamEntry> Params(IMethodSymbol method, IOperation? body, Facts facts)
    {
        var uses = (body?.Descendants() ?? []).OfType<IParameterReferenceOperation>();
        var used = uses.Select(use => use.Parameter.Name).ToHashSet();
        foreach (var parameter in method.Parameters.Where(parameter => parameter.RefKind != RefKind.Out))
        {
            var value = parameter.HasExplicitDefaultValue
                ? Seeds.Typed(parameter.ExplicitDefaultValue, parameter.Type)
                : null;
            yield return Param(parameter.Name, parameter.Type, facts) with
            {
                Optional = parameter.IsOptional,
                Unused = body != null && !used.Contains(parameter.Name),
                Default = value == null ? [] : [value],
                Compared = Facts.Compared(body, parameter),
            };
        }
    }

    private static bool IsVisible(INamedTypeSymbol? type) => type == null
        || (type is { DeclaredAccessibility: Accessibility.Public or Accessibility.Internal }
            && IsVisible(type.ContainingType));

    /// <summary>Where a manager stands is of no account, so it is given by its name.</summary>
    private ParamEntry Param(string name, ITypeSymbol type, Facts facts) =>
        type.HasPose && Regex.IsMatch(type.Name, "^[A-Za-z0-9]*(Manager|Session)$")
            ? new(ReservedNames.Escape(name), $"Literal['{type.Name}'] | {shapes.Of(type)}", type.Shown,
                $"Literal['{type.Name}']")
            : new(ReservedNames.Escape(name), shapes.Of(type), type.Shown, Shapes.Usual(shapes.Of(type), facts));

    /// <summary>The class whose instances run this very method: its own, or else a descendant that keeps it.</summary>
    private INamedTypeSymbol? Actor(IMethodSymbol method)
    {
        var home = method.ContainingType;
        bool CanRun(INamedTypeSymbol type) => type is { InSource: true, IsAbstract: false }
            && (type.IsEngineObject ? !type.IsGenericType : type.TypeParameters.All(Shapes.TakesInt))
            && type.Lineage.Any(other => SymbolEqualityComparer.Default.Equals(other.OriginalDefinition, home))
            && type.Lineage.TakeWhile(other => !SymbolEqualityComparer.Default.Equals(other.OriginalDefinition, home))
                .All(other => other.GetMembers(method.Name).IsEmpty);
        return CanRun(home) ? home : shapes.Types.Values.FirstOrDefault(CanRun);
    }

    private static string? Obstacle(IMethodSymbol method, INamedTypeSymbol? actor) => method switch
    {
        _ when actor == null => "no class that can be built runs this version of it",
        { MethodKind: MethodKind.Constructor, ContainingType.IsAbstract: true } => "its class is abstract",
        { MethodKind: MethodKind.Constructor, ContainingType.IsEngineObject: true } =>
            "only the engine constructs its class",
        _ when !method.TypeParameters.Concat(actor.TypeParameters).All(Shapes.TakesInt) =>
            "it is generic, and `int` does not meet its constraints",
        { ReturnType.IsRefLikeType: true } or { ContainingType.IsRefLikeType: true } =>
            "a ref struct cannot leave the call",
        _ => null,
    };

    private void Note(
        string path, IMethodSymbol method, Footprint footprint, List<PartEntry> parts, INamedTypeSymbol? actor)
    {
        var setUp = actor == null ? new Footprint() : staging.SetUp(actor);
        var statics = footprint.Used.Concat(setUp.Used).Where(field => field.IsStatic).ToList();
        // A static field that a component fills in when it wakes needs that component.
        var fillers = statics.Where(IsFilledBySetUp).Select(field => field.ContainingType);
        var company = footprint.Company.Concat(setUp.Company).Concat(fillers);
        var entry = new MemberEntry(
            method.ContainingType.Path,
            method.MetadataName,
            Ordinal(method),
            Watched: [.. parts.Select(part => part.Path)],
            Wired: actor == null ? [] : staging.Wired(footprint, actor),
            Touches: [],
            Statics: [.. statics.Select(field => field.ContainingType.Path).Distinct()],
            Company: [.. company.Select(type => type.Path).Where(other => other != actor?.Path).Distinct()]);
        Members[path] = (entry, footprint);
    }

    /// <summary>The statement that fills it may have been pruned.</summary>
    private bool IsFilledBySetUp(ISymbol field) =>
        field.ContainingType is { HasPose: true, IsAbstract: false, IsGenericType: false } home
        && (staging.SetUp(home).Changed.Contains(field)
            || (field is not IFieldSymbol { IsReadOnly: true } && Staging.SetUpMethods(home).Any()));

    /// <summary>Only the list of all members is in the order in which they are emitted.</summary>
    private static int Ordinal(IMethodSymbol method) => method.ContainingType.GetMembers()
        .OfType<IMethodSymbol>()
        .Where(other => other.Name == method.Name && IsEmitted(other))
        .ToList()
        .FindIndex(other => other.IsSame(method.PartialDefinitionPart ?? method));

    private static bool IsEmitted(IMethodSymbol method) => method
        is not { IsImplicitlyDeclared: true, ContainingType.IsValueType: true, Name: ".ctor", Parameters: [] }
        and not { IsPartialDefinition: true, PartialImplementationPart: null };
}
