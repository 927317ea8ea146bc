using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace Covary.Host;

/// <summary>
/// Works out a footprint by following references through a method and its callees, whatever the order of its
/// statements. What it misses is a part that keeps its usual value and is not watched; no result depends on it.
/// </summary>
internal sealed class Tracer(Semantics semantics, INamedTypeSymbol owner, INamedTypeSymbol scene, Footprint? setUp)
{
    private const int MaxDepth = 8, MaxOperations = 40_000, MaxPathLength = 7, MaxPlaces = 4;

    private static readonly string[] Changing =
    [
        "Add", "Insert", "Remove", "Clear", "Push", "Pop", "Enqueue", "Dequeue", "Sort", "Reverse", "Set", "Normalize",
        "Append", "TryAdd",
    ];

    private static readonly string[] Calculators =
    [
        "Math", "MathF", "Mathf", "Transform", "Camera", "Vector2", "Vector3", "Quaternion", "Matrix4x4", "Plane",
        "Ray", "Bounds",
    ];

    private readonly Footprint found = new();
    private readonly Dictionary<string, Place[]> followed = [];
    private readonly Place root = new("", scene, "", "");
    private int operations;

    [Flags]
    private enum Access
    {
        Read = 1,
        Write = 2,
        Both = Read | Write,
    }

    private Place Camera => Place.At("camera", scene.GetMembers("camera")[0].ValueType!);

    public Footprint Trace(params IEnumerable<IMethodSymbol> methods)
    {
        foreach (var method in methods)
        {
            Follow(method, [Place.At("this", owner)], [], 0);
        }
        return found;
    }

    private Place[] Follow(IMethodSymbol method, Place[] self, Place[][] arguments, int depth)
    {
        if (self is [{ Type: var actual }] && depth > 0 && (method.IsVirtual || method.IsAbstract || method.IsOverride))
        {
            method = actual.MembersNamed(method.Name).OfType<IMethodSymbol>()
                .Where(other => other.Parameters.Length == method.Parameters.Length)
                .FirstOrDefault(other => !followed.ContainsKey(Key(other, self, arguments))) ?? method;
        }
        var key = Key(method, self, arguments);
        if (depth > MaxDepth || !followed.TryAdd(key, []) || semantics.Body(method) is not { } body)
        {
            return followed.GetValueOrDefault(key, []);
        }
        var frame = new Frame(self, depth);
        foreach (var (parameter, places) in method.OriginalDefinition.Parameters.Zip(arguments))
        {
            frame.Bind(parameter, places);
        }
        Visit(body, frame);
        return followed[key] = [.. frame.Returned.Distinct().Take(MaxPlaces)];
    }

    private static string Key(IMethodSymbol method, Place[] self, Place[][] arguments)
    {
        var paths = arguments.Prepend(self).SelectMany(places => places).Select(place => place.Path);
        return $"{method.OriginalDefinition}|{string.Join(',', paths)}";
    }

    /// <summary>Notes what the operation uses, and gives the objects that it may evaluate to.</summary>
    private Place[] Visit(IOperation? operation, Frame frame, Access access = Access.Read)
    {
        if (operation == null || ++operations > MaxOperations)
        {
            return [];
        }
        found.Single |= operation.Type is { SpecialType: SpecialType.System_Single }
            or { InStandIn: true, TypeKind: TypeKind.Struct }
            or { Name: "Vector2" or "Vector3" };
        found.Computes |= Computes(operation);
        found.Tags.UnionWith(TagsIn(operation));
        if (operation is IMemberReferenceOperation { Member.InSource: true, Syntax: ExpressionSyntax use } named
            && Subscriptions.IsRaised(use))
        {
            found.Raised.Add(named.Member);
        }
        switch (operation)
        {
            case IInstanceReferenceOperation { ReferenceKind: InstanceReferenceKind.ContainingTypeInstance }:
                return frame.Self;
            case ILocalReferenceOperation local:
                return frame.Bound(local.Local);
            case IParameterReferenceOperation parameter:
                return frame.Bound(parameter.Parameter.OriginalDefinition);
            case IConversionOperation conversion:
                var converted = Visit(conversion.Operand, frame, access);
                if (conversion.Type?.SpecialType == SpecialType.System_Boolean)
                {
                    found.Doubted.UnionWith(converted.Select(place => place.Path));
                }
                return converted;
            case IArgumentOperation argument:
                var isByReference = argument.Parameter?.RefKind is RefKind.Ref or RefKind.Out;
                return Visit(argument.Value, frame, isByReference ? Access.Both : Access.Read);
            case IVariableDeclaratorOperation declarator:
                frame.Bind(declarator.Symbol, Visit(declarator.GetVariableInitializer()?.Value, frame));
                return [];
            case IAssignmentOperation assignment:
                return Assign(assignment, frame);
            case IIncrementOrDecrementOperation step:
                return Visit(step.Target, frame, Access.Both);
            case IArrayElementReferenceOperation element:
                element.Indices.ToList().ForEach(index => Visit(index, frame));
                Visit(element.ArrayReference, frame, access | Access.Read);
                return [];
            case IConditionalAccessOperation conditional:
                frame.Tested = Visit(conditional.Operation, frame);
                return Visit(conditional.WhenNotNull, frame);
            case IConditionalAccessInstanceOperation:
                return frame.Tested;
            case IReturnOperation exit:
                frame.Returned.AddRange(Visit(exit.ReturnedValue, frame));
                return [];
            case IMemberReferenceOperation { Member: IFieldSymbol { IsConst: false } or IPropertySymbol } reference:
                return Refer(reference, frame, access);
            case IInvocationOperation invocation:
                return Invoke(invocation, frame);
            case IObjectCreationOperation { Constructor: { } maker } creation:
                Follow(maker, [], VisitEach(creation.Arguments, frame), frame.Depth + 1);
                if (creation.Type is { Name: "GameObject", InStandIn: true })
                {
                    Use(["/spawned"], [], null, Access.Write);
                }
                return Visit(creation.Initializer, frame);
        }
        var inward = operation is ITupleOperation ? access : Access.Read;
        Place[] inner = [.. operation.ChildOperations.SelectMany(child => Visit(child, frame, inward))];
        if (operation is IBinaryOperation && operation.ChildOperations.Any(IsNull))
        {
            found.Doubted.UnionWith(inner.Select(place => place.Path));
        }
        return operation is IConditionalOperation or ICoalesceOperation ? inner : [];
    }

    private Place[][] VisitEach(IEnumerable<IArgumentOperation> arguments, Frame frame) =>
        [.. arguments.Select(argument => Visit(argument, frame))];

    private static bool IsNull(IOperation operation) => operation.ConstantValue is { HasValue: true, Value: null };

    private static IEnumerable<string> TagsIn(IOperation operation)
    {
        var comparison = operation switch
        {
            IInvocationOperation { TargetMethod: { Name: "CompareTag", InStandIn: true } } => operation,
            IPropertyReferenceOperation { Property: { Name: "tag", InStandIn: true }, Parent: not IAssignmentOperation } =>
                operation.Parent,
            _ => null,
        };
        var texts = (comparison?.Descendants() ?? []).Select(part => part.ConstantValue.Value).OfType<string>();
        return texts.Where(text => text.All(letter => char.IsAsciiLetterOrDigit(letter) || letter is ' ' or '_' or '-'));
    }

    private void NoteLocal(ISymbol member, Place[] receivers)
    {
        if (member is { InStandIn: true, ContainingType.Name: "Transform", Name: not "localScale" }
            && (member.Name.StartsWith("local") || member.Name.Contains("LocalPosition"))
            && member.Name != "localToWorldMatrix")
        {
            found.Local.UnionWith(receivers.Where(place => !place.Type.Is("RectTransform")).Select(place => place.Body));
        }
    }

    private static bool Computes(IOperation operation) => operation switch
    {
        { ConstantValue.HasValue: true } => false,
        IBinaryOperation { OperatorKind: BinaryOperatorKind.Equals or BinaryOperatorKind.NotEquals } => false,
        IBinaryOperation or ICompoundAssignmentOperation or IUnaryOperation => operation.ChildOperations
            .Any(operand => operand.Type is { IsValueType: true, SpecialType: not SpecialType.System_Boolean }),
        IInvocationOperation { TargetMethod: var method } => method.Name.Contains("cast") || Calculates(method),
        IPropertyReferenceOperation { Property: { IsStatic: false, Name: var name } } =>
            name is "normalized" or "magnitude" or "sqrMagnitude" or "eulerAngles" or "forward",
        _ => false,
    };

    private static bool Calculates(IMethodSymbol method) => Calculators.Contains(method.ContainingType?.Name)
        && !method.Name.StartsWith("Set") && !method.Name.StartsWith("GetChild") && method.Name != "Find";

    private Place[] Assign(IAssignmentOperation assignment, Frame frame)
    {
        var values = Visit(assignment.Value, frame);
        var access = assignment is ISimpleAssignmentOperation ? Access.Write : Access.Both;
        var targets = Visit(assignment.Target, frame, access);
        if (assignment.Target is ILocalReferenceOperation local)
        {
            frame.Bind(local.Local, values);
        }
        else if (assignment.Target is IMemberReferenceOperation && targets is [var target])
        {
            found.Assigned.Add(target.Path);
            if (values is [{ IsSought: false } value] && value.Path != target.Path)
            {
                found.Aliases.TryAdd(target.Path, value);
            }
        }
        return values;
    }

    private Place[] Refer(IMemberReferenceOperation reference, Frame frame, Access access)
    {
        var member = reference.Member;
        var arguments = VisitEach((reference as IPropertyReferenceOperation)?.Arguments ?? [], frame);
        // To change a member of a structure or of a collection is to change the whole.
        var isInside = reference.Instance?.Type is { IsValueType: true }
            || member is IPropertySymbol { IsIndexer: true };
        var receivers = Visit(reference.Instance, frame, isInside ? access | Access.Read : Access.Read);
        if (member is { IsStatic: true, InSource: true }
            && member.ValueType is INamedTypeSymbol { InSource: true, IsAbstract: false, HasPose: true } single)
        {
            found.Company.Add(single);
        }
        if (member is IPropertySymbol { InSource: true, Storage: null } property)
        {
            if (access.HasFlag(Access.Write) && property.SetMethod is { } setter)
            {
                Follow(setter, receivers, arguments, frame.Depth + 1);
            }
            return access.HasFlag(Access.Read) && property.GetMethod is { } getter
                ? Follow(getter, receivers, arguments, frame.Depth + 1)
                : [];
        }
        if (member.InSource)
        {
            found.Used.Add(member.OriginalDefinition);
            found.Changed.UnionWith(access.HasFlag(Access.Write) ? [member.OriginalDefinition] : []);
            if (member.IsStatic)
            {
                receivers = Home(member.ContainingType);
            }
        }
        NoteLocal(member, receivers);
        if (Uses(member) is { } paths)
        {
            Use(paths, receivers, null, access);
        }
        return member.InStandIn && member.ValueType!.Is("Camera") ? [Camera]
            : Uses(member) != null ? []
            : [.. receivers.SelectMany(receiver => Step(receiver, member, access))];
    }

    /// <summary>Where the static members of this type are.</summary>
    private Place[] Home(INamedTypeSymbol type)
    {
        var isOwn = owner.HasPose && owner.Lineage.Any(other => other.IsSame(type));
        return type.IsGenericType ? [] : [Place.At(isOwn ? "this" : $"statics.{type.Name}", type)];
    }

    private Place[] Invoke(IInvocationOperation invocation, Frame frame)
    {
        var method = invocation.TargetMethod;
        var changes = !method.InSource && invocation.Instance?.Type is { IsEngineObject: false }
            && Changing.Any(method.Name.StartsWith);
        var receivers = Visit(invocation.Instance, frame, changes ? Access.Both : Access.Read);
        var ordered = invocation.Arguments.OrderBy(argument => argument.Parameter?.Ordinal).ToList();
        var arguments = VisitEach(ordered, frame);
        if (method.InSource)
        {
            // The body of a local function is visited where it stands.
            return method.MethodKind == MethodKind.LocalFunction
                ? []
                : Follow(method, receivers, arguments, frame.Depth + 1);
        }
        if (!method.InStandIn)
        {
            return [];
        }
        NoteLocal(method, receivers);
        Use(Uses(method) ?? [], receivers, ordered.FirstOrDefault()?.Value, Access.Both);
        Place[] bodies = [.. arguments.SelectMany(places => places).Where(place => place.Type.Is("Transform"))];
        Use(method.Name == "LookAt" ? ["position"] : ["position", "rotation"], bodies, null, Access.Read);
        foreach (var doomed in method.Name.StartsWith("Destroy") ? arguments[0] : [])
        {
            var flag = invocation.SemanticModel!.Compilation.GetSpecialType(SpecialType.System_Boolean);
            found.Parts.TryAdd($"{doomed.Path}.destroyed", new(method, doomed.Type, flag));
        }
        return method switch
        {
            { TypeArguments: [var wanted] } when method.Name.StartsWith("Find") && IsOnCamera(wanted) =>
                [On(Camera, wanted)],
            { IsStatic: true, ReturnType.HasPose: true } when method.Name.StartsWith("Find") =>
                Sought(method, ordered.FirstOrDefault()?.Value.ConstantValue.Value as string),
            { Name: "GetComponent", TypeArguments: [var wanted and not ITypeParameterSymbol] } =>
                [.. receivers.Select(receiver => On(receiver, wanted))],
            _ => [],
        };
    }

    /// <summary>What a search of the whole scene finds, if a law can spell the way to it.</summary>
    private Place[] Sought(IMethodSymbol search, string? name) => (search.ReturnType, name) switch
    {
        (var type, "MainCamera" or "Main Camera" or "AR Camera") => [Camera with { Path = Camera.Host, Type = type }],
        (var type, null) when type.InSource && !type.IsSame(owner) => [Place.At($"any.{type.Name}", type)],
        (var type, [not (>= '0' and <= '9'), ..]) when name.All(char.IsAsciiLetterOrDigit) =>
            [Place.At($"{(search.Name == "Find" ? "found" : "tagged")}.{name}", type)],
        _ => [],
    };

    private static string[]? Uses(ISymbol member) => member.InStandIn
        ? member.Attribute("Uses")?.ConstructorArguments[0].Values.Select(path => (string)path.Value!).ToArray()
        : null;

    private static bool IsOnCamera(ITypeSymbol type) => type.Lineage.Any(other => other.Attribute("OnCamera") != null);

    /// <summary>The component of this type on the same game object.</summary>
    private static Place On(Place place, ITypeSymbol type) => place with
    {
        Type = type,
        Path = type.Name == "Transform" ? place.Body
            : SymbolEqualityComparer.Default.Equals(type, place.Type) ? place.Path
            : $"{place.Host.Replace(".gameObject", "")}.{type.Name}",
    };

    private void Use(string[] paths, Place[] receivers, IOperation? argument, Access access)
    {
        var constant = argument is IFieldReferenceOperation { Type.TypeKind: TypeKind.Enum } variant
            ? variant.Field.Name
            : argument?.ConstantValue.Value?.ToString();
        foreach (var path in paths.Where(path => !path.Contains("{0}") || constant?.Contains('.') == false))
        {
            var places = path.StartsWith('/') ? [root] : receivers;
            foreach (var name in path.TrimStart('/').Replace("{0}", constant).Split('.'))
            {
                places = [.. places.SelectMany(place => Step(place, name, access))];
            }
        }
    }

    private Place[] Step(Place place, string name, Access access)
    {
        if (place.Type is INamedTypeSymbol { Name: "Dictionary", TypeArguments: [_, var entry] })
        {
            var path = $"{place.Path}.{ReservedNames.Escape(name)}";
            found.Parts.TryAdd(path, new(place.Type, place.Type, entry) { Read = true });
            return [];
        }
        var next = place.Type.MembersNamed(name).FirstOrDefault(member => member.ValueType != null);
        return next == null ? [] : Step(place, next, access);
    }

    private Place[] Step(Place place, ISymbol member, Access access)
    {
        var (type, path) = (member.ValueType!, $"{place.Path}.{ReservedNames.Escape(member.Name)}".TrimStart('.'));
        if (member is { InStandIn: true, Name: "transform" or "gameObject" or "rectTransform" } && place.Type.HasPose)
        {
            path = member.Name switch { "gameObject" => place.Host, "transform" => place.Body, _ => path };
            return [place with { Path = path, Type = type }];
        }
        var isKnown = member is not IPropertySymbol { IsIndexer: true } && (member.InSource || member.InStandIn);
        if (!isKnown || path.Split('.').Length > MaxPathLength)
        {
            return [];
        }
        if (Shapes.IsData(type))
        {
            // Whichever way a transform is reached, its pose is one part.
            path = member.InStandIn && member.ContainingType.Name == "Transform" ? $"{place.Body}.{member.Name}" : path;
            found.Parts.TryAdd(path, new(member, place.Type, type));
            found.Parts[path].Read |= access.HasFlag(Access.Read);
            return [];
        }
        if (type.IsEngineObject && (member.InSource || member.Name == "parent"))
        {
            found.References.TryAdd(path, new(member, place.Type, type));
            found.References[path].Read |= access.HasFlag(Access.Read);
        }
        var alias = setUp?.Aliases.GetValueOrDefault(path) ?? found.Aliases.GetValueOrDefault(path);
        if (access != Access.Write && alias != null)
        {
            var keepsPath = type.Is("Transform") || alias.Path is "camera" or "this" || alias.Path == alias.Host;
            return [keepsPath ? alias : alias with { Path = path }];
        }
        var isNamedCamera = member.InSource && type.IsObjectOrTransform
            && member.Name.Contains("camera", StringComparison.OrdinalIgnoreCase);
        return type.IsValueType ? []
            : type.Is("GameObject") && isNamedCamera ? [Camera with { Path = Camera.Host, Type = type }]
            : isNamedCamera || IsOnCamera(type) ? [On(Camera, type)]
            : [Place.At(path, type)];
    }

    private sealed class Frame(Place[] self, int depth)
    {
        private readonly Dictionary<ISymbol, Place[]> bound = new(SymbolEqualityComparer.Default);

        public Place[] Self => self;
        public int Depth => depth;
        public List<Place> Returned { get; } = [];

        /// <summary>What stands before the nearest <c>?.</c>.</summary>
        public Place[] Tested { get; set; } = [];

        public Place[] Bound(ISymbol variable) => bound.GetValueOrDefault(variable, []);

        public void Bind(ISymbol variable, Place[] places) =>
            bound[variable] = [.. Bound(variable).Union(places).Take(MaxPlaces)];
    }
}
