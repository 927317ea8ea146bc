using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Covary.Host;

/// <summary>
/// The scenes that methods are called in: their parts, and what is lost when set-up cannot run in full.
/// </summary>
internal sealed class Staging(Semantics semantics, Shapes shapes, Seeds seeds, INamedTypeSymbol scene)
{
    private const int MaxParts = 48;

    private readonly Dictionary<INamedTypeSymbol, Footprint> setUps = new(SymbolEqualityComparer.Default);
    private readonly Subscriptions subscriptions = new(semantics);

    public static IEnumerable<IMethodSymbol> SetUpMethods(INamedTypeSymbol type) => Symbols.SetUp
        .Select(name => type.MembersNamed(name).FirstOrDefault(member => member is IMethodSymbol { Parameters: [] }))
        .OfType<IMethodSymbol>().Where(method => method.InSource && type.IsEngineObject);

    public Footprint SetUp(INamedTypeSymbol type) => setUps.TryGetValue(type, out var known)
        ? known
        : setUps[type] = new Tracer(semantics, type, scene, null).Trace(SetUpMethods(type));

    public Footprint Trace(INamedTypeSymbol owner, IMethodSymbol method) =>
        new Tracer(semantics, owner, scene, SetUp(owner)).Trace(method);

    /// <summary>The fields that a method changes, with those that the handlers of its events do.</summary>
    public List<ISymbol> ChangedBy(INamedTypeSymbol owner, IMethodSymbol method)
    {
        List<ISymbol> changed = [];
        HashSet<ISymbol> seen = new(SymbolEqualityComparer.Default) { method };
        Queue<Footprint> pending = new([Trace(owner, method)]);
        while (pending.TryDequeue(out var footprint))
        {
            changed.AddRange(footprint.Changed);
            foreach (var handler in footprint.Raised.SelectMany(subscriptions.Of).Where(seen.Add))
            {
                pending.Enqueue(Trace(handler.ContainingType, handler));
            }
        }
        return changed;
    }

    public List<PartEntry> Parts(Footprint footprint, INamedTypeSymbol owner)
    {
        var optional = Optional(footprint, owner).ToList();
        bool IsImplied(string path) => optional.Any(pair => Place.At(pair.Key, pair.Value.Type).Body is var body
            && (path == $"{body}.position" || path == $"{body}.rotation"));
        bool IsInside(string path) => optional.Any(pair => path.StartsWith(pair.Key + ".", StringComparison.Ordinal));
        PartEntry Datum(string path, Part part) =>
            new(path, IsInside(path) ? null : TypeOf(part), part.Read, SeedsOf(part));
        PartEntry Presence(string path, Part part) => new(path, $"{shapes.Of(part.Type)} | None", part.Read, []);
        var data = footprint.Parts.Where(pair => !IsImplied(pair.Key)).Select(pair => Datum(pair.Key, pair.Value));
        var presences = optional.Select(pair => Presence(pair.Key, pair.Value));
        var parents = footprint.Local.Where(body => !IsInside(body + ".") && !body.Contains(".parent"))
            .Where(body => !footprint.References.ContainsKey($"{body}.parent"))
            .SelectMany(body => Parent(body, owner));
        var tags = string.Join(", ", footprint.Tags.Append("Untagged").Distinct().Select(tag => $"'{tag}'"));
        PartEntry[] tag = footprint.Tags.Count > 0 ? [new("device.tag", $"Literal[{tags}]", true, [])] : [];
        var all = presences.Concat(data).Concat(parents).Concat(tag)
            .Where(part => owner.IsEngineObject || !part.Path.StartsWith("this."));
        return [.. all.OrderBy(part => part.Path.Count(letter => letter == '.') > 3).Take(MaxParts)];
    }

    /// <summary>A transform has a parent if the project's scenes give it one, and may have if they do not tell.</summary>
    private PartEntry[] Parent(string body, INamedTypeSymbol owner)
    {
        var rig = seeds.RigOf(owner);
        var hasParent = body.Split('.') switch
        {
            ["camera", ..] => false,
            ["this", "transform"] => rig?.HasParent,
            ["this", var field, ..] => rig?.Links.GetValueOrDefault(field)?.HasParent,
            _ => null,
        };
        shapes.Engine(scene, Shapes.Pose);
        return hasParent == false ? [] :
        [
            new($"{body}.parent", hasParent == true ? Shapes.Pose : $"{Shapes.Pose} | None", true, []),
            new($"{body}.parent.localScale", "UnityEngine.Vector3", false, []),
        ];
    }

    /// <summary>The references that must lead somewhere before the method is called.</summary>
    public List<string> Wired(Footprint footprint, INamedTypeSymbol owner)
    {
        var optional = Optional(footprint, owner).Select(pair => pair.Key + ".").ToList();
        var followed = footprint.References.Where(pair => pair.Value.Read && !footprint.Assigned.Contains(pair.Key));
        return [.. followed.Select(pair => pair.Key).Where(path => !optional.Any((path + ".").StartsWith))];
    }

    /// <summary>The fields that the pruned code may have changed, going by its names.</summary>
    public IEnumerable<ISymbol> Spoiled(Gap gap, Document document)
    {
        var node = document.Written.GetRoot().FindNode(gap.Span);
        var home = node.FirstAncestorOrSelf<TypeDeclarationSyntax>()?.Identifier.ValueText;
        var type = document.Pruned.SyntaxTree.GetRoot().DescendantNodes(inner => inner is not BlockSyntax)
            .OfType<TypeDeclarationSyntax>().Where(declaration => declaration.Identifier.ValueText == home)
            .Select(declaration => document.Pruned.GetDeclaredSymbol(declaration)).FirstOrDefault();
        if (type == null)
        {
            return [];
        }
        // Whatever set-up computes from such a field is no better.
        var spoiled = Changed(node, type, document).ToList();
        var names = spoiled.Select(field => field.Name).ToHashSet();
        var bodies = SetUpMethods(type).SelectMany(method => method.DeclaringSyntaxReferences)
            .Select(reference => reference.GetSyntax()).OfType<MethodDeclarationSyntax>();
        foreach (var step in names.Count == 0 ? [] : bodies.SelectMany(Steps))
        {
            if (Read(step, type).Any(names.Contains))
            {
                spoiled.AddRange(Changed(step, type, document));
                var locals = step.DescendantNodes().OfType<VariableDeclaratorSyntax>();
                names.UnionWith(spoiled.Select(field => field.Name).Concat(locals.Select(x => x.Identifier.ValueText)));
            }
        }
        return spoiled;
    }

    private static IEnumerable<SyntaxNode> Steps(MethodDeclarationSyntax method) =>
        method.Body?.Statements ?? (IEnumerable<SyntaxNode>)[method];

    /// <summary>The names that it reads, with those of the fields that its callees use.</summary>
    private IEnumerable<string> Read(SyntaxNode node, INamedTypeSymbol type) => node.DescendantNodes()
        .OfType<SimpleNameSyntax>()
        .Where(name => (name.Parent as AssignmentExpressionSyntax)?.Left != name)
        .Select(name => name.Identifier.ValueText)
        .SelectMany(name => type.MembersNamed(name).OfType<IMethodSymbol>().Where(method => method.InSource)
            .SelectMany(method => Trace(type, method).Used).Select(field => field.Name).Append(name));

    private IEnumerable<ISymbol> Changed(SyntaxNode node, INamedTypeSymbol type, Document document)
    {
        foreach (var name in node.DescendantNodes().OfType<SimpleNameSyntax>())
        {
            var isCalled = name.Parent
                is InvocationExpressionSyntax or MemberAccessExpressionSyntax { Parent: InvocationExpressionSyntax };
            var owner = ReceiverOf(name, type, document) ?? type;
            foreach (var member in owner.MembersNamed(name.Identifier.ValueText).Where(member => member.InSource))
            {
                IEnumerable<IMethodSymbol?> run = member switch
                {
                    IMethodSymbol method when isCalled => [method],
                    IPropertySymbol { Storage: null } property => [property.GetMethod, property.SetMethod],
                    _ => [],
                };
                var handlers = member is not IMethodSymbol && Subscriptions.IsRaised(name)
                    ? subscriptions.Of(member)
                    : [];
                var changed = run.OfType<IMethodSymbol>().SelectMany(method => ChangedBy(owner, method))
                    .Concat(handlers.SelectMany(handler => ChangedBy(handler.ContainingType, handler)));
                foreach (var field in changed)
                {
                    yield return field;
                }
                if (member.ValueType is { } held && MayChange(name, held))
                {
                    yield return member.OriginalDefinition;
                }
            }
        }
    }

    /// <summary>
    /// For <c>b</c> in <c>a.b</c>, the project's class that <c>a</c> is or is of. The statement may have been pruned,
    /// so <c>a</c> is looked up at the end of its method.
    /// </summary>
    private static INamedTypeSymbol? ReceiverOf(SimpleNameSyntax name, INamedTypeSymbol type, Document document)
    {
        if (name.Parent is not MemberAccessExpressionSyntax access || access.Name != name)
        {
            return null;
        }
        var home = name.FirstAncestorOrSelf<MethodDeclarationSyntax>()?.Identifier.ValueText ?? "";
        var method = type.GetMembers(home).SelectMany(member => member.DeclaringSyntaxReferences)
            .Where(reference => reference.SyntaxTree == document.Pruned.SyntaxTree)
            .Select(reference => reference.GetSyntax()).OfType<MethodDeclarationSyntax>().FirstOrDefault();
        if ((method?.Body?.CloseBraceToken.SpanStart ?? method?.ExpressionBody?.Expression.SpanStart) is not { } place)
        {
            return null;
        }
        var receiver = SyntaxFactory.ParseExpression(access.Expression.ToString());
        var found = document.Pruned.GetSpeculativeTypeInfo(place, receiver, SpeculativeBindingOption.BindAsExpression);
        return found.Type is INamedTypeSymbol { InSource: true, TypeKind: not TypeKind.Error } known ? known : null;
    }

    private static bool MayChange(ExpressionSyntax use, ITypeSymbol held) => use.Parent switch
    {
        MemberAccessExpressionSyntax access when access.Name == use => MayChange(access, held),
        AssignmentExpressionSyntax assignment => assignment.Left == use,
        PostfixUnaryExpressionSyntax => true,
        PrefixUnaryExpressionSyntax prefix => !prefix.IsKind(SyntaxKind.LogicalNotExpression),
        ArgumentSyntax argument when !argument.RefKindKeyword.IsKind(SyntaxKind.None) => true,
        MemberAccessExpressionSyntax access when held.IsValueType => MayChange(access, held),
        // What the engine's objects hold is a part of the scene, which is set afterwards.
        MemberAccessExpressionSyntax or ElementAccessExpressionSyntax or ArgumentSyntax =>
            !held.IsValueType && !held.IsEngineObject && held.SpecialType != SpecialType.System_String,
        _ => false,
    };

    /// <summary>Objects that may or may not be there, such as one that an earlier touch has placed.</summary>
    private IEnumerable<KeyValuePair<string, Part>> Optional(Footprint footprint, INamedTypeSymbol owner) =>
        footprint.References.Where(pair => pair.Value.Member is { InSource: true, IsSerialised: false }
            && pair.Value.Type.IsObjectOrTransform
            && (footprint.Doubted.Contains(pair.Key) || footprint.Assigned.Contains(pair.Key))
            && !footprint.Aliases.ContainsKey(pair.Key) && !SetUp(owner).Assigned.Contains(pair.Key));

    private string? TypeOf(Part part)
    {
        var isSettable = part.Member switch
        {
            IFieldSymbol field => !field.IsReadOnly || part.Type is { Name: "List" } && !field.IsStatic,
            IPropertySymbol property =>
                property.SetMethod != null || property is { InStandIn: true, Name: "activeSelf" },
            ITypeSymbol => true,
            _ => false,
        };
        // An array that code has sized, and a name or a tag, are not the caller's to choose.
        var isFixed = (part.Type is IArrayTypeSymbol && part.Member is { InSource: true, IsSerialised: false })
            || part.Member is { InStandIn: true, Name: "name" or "tag" or "layer" or "positionCount" };
        var isIdle = !part.Read && part.Type.SpecialType == SpecialType.System_String;
        if (!isSettable || isFixed || isIdle || shapes.Of(part.Type) is not { } type)
        {
            return null;
        }
        return type == "float" || type.StartsWith("int") ? Limited(type, part.Member) : type;
    }

    /// <summary>The type within the member's <c>[Range]</c> or <c>[Min]</c>.</summary>
    private static string Limited(string type, ISymbol member)
    {
        var attribute = member.Attribute("Range") ?? member.Attribute("Min");
        var bounds = attribute?.ConstructorArguments.Select(Bound).ToList();
        var isWhole = type != "float";
        (double? Least, double? Most) range = bounds switch
        {
            [var least] => (least, null),
            [{ } one, { } other, ..] => (Math.Min(one, other), Math.Max(one, other)),
            [var least, var most] => (least, most),
            _ => (null, null),
        };
        List<string> limits = [];
        if (range.Least is { } min)
        {
            limits.Add($"min={(isWhole ? Math.Ceiling(min) : min):R}");
        }
        if (range.Most is { } max)
        {
            limits.Add($"max={(isWhole ? Math.Floor(max) : max):R}");
        }
        return limits.Count == 0 ? type : $"({type})({string.Join(", ", limits)})";
    }

    private static double? Bound(TypedConstant argument) =>
        argument.Kind == TypedConstantKind.Primitive && Seeds.Simple(argument.Value) is (long or double) and var number
            ? Convert.ToDouble(number)
            : null;

    private List<object> SeedsOf(Part part)
    {
        if (!part.Member.InSource)
        {
            return [];
        }
        if (part.Owner is INamedTypeSymbol owner && seeds.Saved(owner, part.Member) is [_, ..] saved)
        {
            return saved;
        }
        return seeds.Initial(part.Member) is { } initial ? [initial] : [];
    }
}
