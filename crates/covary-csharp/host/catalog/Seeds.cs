using System.Globalization;
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Operations;

namespace Covary.Host;

/// <summary>The values that fields have in scenes, prefabs and source, as the worker protocol writes them.</summary>
internal sealed class Seeds(Serialised serialised, Semantics semantics)
{
    private const int MaxSeeds = 6, MaxMembers = 32;

    private static CultureInfo Invariant => CultureInfo.InvariantCulture;

    /// <summary>A number, a text or a boolean, if it is one that JSON holds.</summary>
    public static object? Simple(object? constant) => constant switch
    {
        bool => constant,
        string or char => constant.ToString() is { } text && !text.Any(char.IsSurrogate) ? text : null,
        float single => Simple(double.Parse(single.ToString(Invariant), Invariant)),
        double number => Math.Abs(number) < 1e30 ? number : null,
        decimal number => (double)number,
        ulong large => large <= long.MaxValue ? (long)large : null,
        IConvertible whole and not DateTime => whole.ToInt64(null),
        _ => null,
    };

    /// <summary>A constant of this type.</summary>
    public static object? Typed(object? constant, ITypeSymbol type) => type.TypeKind == TypeKind.Enum
        ? type.Variants
            .Where(variant => Equals(Simple(variant.ConstantValue), Simple(constant)))
            .Select(variant => Tagged(type, ReservedNames.Escape(variant.Name))).FirstOrDefault()
        : Simple(constant);

    /// <summary>What designers set the field to in objects of <paramref name="owner"/>.</summary>
    public List<object> Saved(INamedTypeSymbol owner, ISymbol member)
    {
        if (!member.IsSerialised || member.Storage is not { } field)
        {
            return [];
        }
        var former = field.Attribute("FormerlySerializedAs")?.ConstructorArguments
            is [{ Kind: TypedConstantKind.Primitive, Value: string name }, ..] ? name : null;
        var values = owner.DeclaringSyntaxReferences
            .SelectMany(declaration => serialised.Instances(semantics.PathOf(declaration.SyntaxTree)))
            .Select(instance => instance.GetValueOrDefault(field.Name) ?? instance.GetValueOrDefault(former ?? ""))
            .Select(value => FromYaml(value, field.Type));
        var distinct = values.OfType<object>().DistinctBy(value => JsonSerializer.Serialize(value));
        return [.. distinct.Take(MaxSeeds)];
    }

    public Rig? RigOf(INamedTypeSymbol owner) => owner.DeclaringSyntaxReferences
        .Select(declaration => serialised.RigOf(semantics.PathOf(declaration.SyntaxTree)))
        .FirstOrDefault(rig => rig != null);

    /// <summary>The value of its initialiser, where that is a constant or a vector of constants.</summary>
    public object? Initial(ISymbol member)
    {
        var clause = member.DeclaringSyntaxReferences.FirstOrDefault()?.GetSyntax() switch
        {
            VariableDeclaratorSyntax variable => variable.Initializer,
            PropertyDeclarationSyntax property => property.Initializer,
            _ => null,
        };
        if (clause == null || member.ValueType is not { } type)
        {
            return null;
        }
        var value = semantics.Operation(clause.Value);
        if (value is IObjectCreationOperation creation && Shapes.Plain.TryGetValue(type.Path, out var names))
        {
            var parts = creation.Arguments.Select(argument => Simple(argument.Value.ConstantValue.Value)).ToList();
            return parts.Count == names.Length && !parts.Contains(null) ? Tagged(type, parts) : null;
        }
        return Typed(value?.ConstantValue.Value, type);
    }

    private static object Tagged(ITypeSymbol type, object content) => new { v = new[] { type.Path, content } };

    private static bool IsScalar(ITypeSymbol type) => type.Element == null
        && type.SpecialType != SpecialType.System_Char
        && Shapes.IsData(type)
        && !Shapes.Plain.ContainsKey(type.Path);

    /// <summary>Unity writes an array of integers or booleans as one run of little-endian bytes.</summary>
    private static List<object>? Unpack(string hex, ITypeSymbol element)
    {
        var width = element switch
        {
            { SpecialType: SpecialType.System_Boolean } => 2,
            { SpecialType: SpecialType.System_Int32 } or { TypeKind: TypeKind.Enum } => 8,
            _ => 0,
        };
        if (width == 0 || hex.Length % width != 0 || !hex.All(char.IsAsciiHexDigit))
        {
            return null;
        }
        var numbers = hex.Chunk(width).Select(run => BitConverter.ToInt32([.. Convert.FromHexString(run), 0, 0, 0]));
        return [.. numbers.Select(number => $"{number}")];
    }

    private static object? FromYaml(object? value, ITypeSymbol type)
    {
        static object? Number(object? text) =>
            double.TryParse(text as string, CultureInfo.InvariantCulture, out var number) ? Simple(number) : null;
        switch (value)
        {
            case string text when type.SpecialType == SpecialType.System_String:
                return Simple(text);
            case string text when type.SpecialType == SpecialType.System_Boolean:
                return text != "0";
            case string when type.SpecialType is SpecialType.System_Single or SpecialType.System_Double:
                return Number(value);
            case string text when IsScalar(type):
                return long.TryParse(text, out var whole) ? Typed(whole, type) : null;
            case string { Length: <= 8 * MaxMembers } hex when type.Element is { } packed:
                return FromYaml(Unpack(hex, packed), type);
            case IReadOnlyDictionary<string, object> map when Shapes.Plain.TryGetValue(type.Path, out var names):
                var parts = names.Select(name => Number(map.GetValueOrDefault(name))).ToList();
                return parts.Contains(null) ? null : Tagged(type, parts);
            case IReadOnlyList<object> { Count: <= MaxMembers } list when type.Element is { HasPose: false } element:
                var members = list.Select(member => FromYaml(member, element)).ToList();
                return members.Contains(null) ? null : members;
            default:
                return null;
        }
    }
}
