using System.Collections;
using System.Linq.Expressions;
using System.Numerics;
using System.Reflection;
using System.Text;
using System.Threading;
using UnityEngine;

namespace Covary;

/// <summary>Fits the values of laws to C# types. A pose stands for an object that is put there.</summary>
/// <param name="furnish">Makes an object of the engine's, given its type and what it is called.</param>
internal sealed class Coercion(Func<Type, string, object?> furnish)
{
    public const int Misfit = 1000;

    private readonly Dictionary<Type, Delegate> idlers = [];

    public Func<Type, string, object?> Furnish => furnish;

    /// <summary>Builds a scene that is passed as an argument, and gives the object that it is about.</summary>
    public Func<Set, object>? ActorOf { get; set; }

    public static Transform? TransformOf(object? value) => value is UnityEngine.Object thing && thing != null
        ? (value as GameObject)?.transform ?? (value as Component)?.transform
        : null;

    /// <summary>How far a value is from being of a type, for choosing among overloads.</summary>
    public static int Distance(object? value, Type type) => value switch
    {
        null => type.IsValueType ? Misfit : 1,
        _ when type.IsInstanceOfType(value) => 0,
        long when type.IsPrimitive || type == typeof(decimal) => type == typeof(int) ? 1 : IsFraction(type) ? 3 : 2,
        double when IsFraction(type) => 1,
        List<object?> when type.IsAssignableTo(typeof(IEnumerable)) && type != typeof(string) => 2,
        Pose when type.IsSubclassOf(typeof(UnityEngine.Object)) => 2,
        _ => Implicit(value, type) != null ? 4 : Misfit,
    };

    /// <summary>
    /// The values for all the parameters, and the parameter that each positional argument went to. Those of
    /// <paramref name="named"/> that it uses are removed.
    /// </summary>
    public (object?[] Values, int[] Places) Arrange(
        ParameterInfo[] parameters, List<object?> args, Dictionary<string, object?> named)
    {
        var (values, places, next) = (new object?[parameters.Length], new int[args.Count], 0);
        foreach (var parameter in parameters)
        {
            if (Reflect.IsOutput(parameter))
            {
                continue;
            }
            var (declared, name) = (parameter.ParameterType, parameter.Name!);
            var type = declared.IsByRef ? declared.GetElementType()! : declared;
            if (next < args.Count)
            {
                places[next] = parameter.Position;
                values[parameter.Position] = To(args[next++], type, name);
            }
            else
            {
                var isNamed = named.Remove(ReservedNames.Escape(name), out var value);
                values[parameter.Position] = isNamed ? To(value, type, name) : Default(parameter);
            }
        }
        return next < args.Count
            ? throw new FaultException("unbuildable", "gave more arguments than there are parameters")
            : (values, places);
    }

    public object? To(object? value, Type type, string name = "")
    {
        if (value is long small && type == typeof(object) && small == (int)small)
        {
            return (int)small;
        }
        if (Fits(value, type))
        {
            return value;
        }
        type = Nullable.GetUnderlyingType(type) ?? type;
        return value switch
        {
            sbyte or byte or short or ushort or int or uint => To(Convert.ToInt64(value), type, name),
            float number => To((double)number, type, name),
            double number when type == typeof(float) => (float)number,
            long number when type.IsEnum => Enum.ToObject(type, number),
            long number when type == typeof(BigInteger) => new BigInteger(number),
            long or double or BigInteger when type.IsPrimitive || type == typeof(decimal) => Number(value, type),
            string { Length: 1 } text when type == typeof(char) => text[0],
            string when type.IsSubclassOf(typeof(Delegate)) => Idler(type),
            Pose pose when type.IsSubclassOf(typeof(UnityEngine.Object)) => Place(furnish(type, name), pose),
            string text when text == type.Name && type.IsSubclassOf(typeof(Component)) => furnish(type, name),
            string text when type == typeof(StringBuilder) => new StringBuilder(text),
            null when type == typeof(CancellationToken) => CancellationToken.None,
            Set set when type.IsAssignableFrom(set.Type) => ActorOf?.Invoke(set),
            Row row when MakerOf(type, row.Length) is { } maker =>
                maker.Invoke(Arrange(maker.GetParameters(), [.. row.Items], []).Values),
            Row row => To(row.Items.ToList(), type, name),
            List<object?> items => Collection(items, type, name),
            KeyValuePair<object?, object?>[] pairs when type.GetGenericArguments() is [var key, var entry] =>
                Map(pairs, key, entry),
            IDictionary map => To(Entries(map), type, name),
            IEnumerable items and not (string or KeyValuePair<object?, object?>[]) when IsCollection(type) =>
                Collection([.. items.Cast<object?>()], type, name),
            not null => Implicit(value, type)?.Invoke(null, [value]),
            _ => null,
        } ?? throw Unfit(value, type);
    }

    public static object? Place(object? thing, Pose pose)
    {
        TransformOf(thing)?.SetPositionAndRotation(pose.position, pose.rotation);
        return thing;
    }

    private static bool Fits(object? value, Type type) => value == null
        ? !type.IsValueType || Nullable.GetUnderlyingType(type) != null
        : type.IsInstanceOfType(value) && value is not (List<object?> or Set);

    private static FaultException Unfit(object? value, Type type) =>
        new("unbuildable", $"could not make {type.Name} of {value?.GetType().Name ?? "None"}");

    private static object? Default(ParameterInfo parameter) => parameter.HasDefaultValue ? parameter.DefaultValue
        : parameter.IsOptional ? null
        : throw new FaultException("unbuildable", $"left out `{parameter.Name}`");

    private static ConstructorInfo? MakerOf(Type type, int arity) =>
        type.IsGenericType && !type.IsAssignableTo(typeof(IEnumerable))
            ? type.GetConstructors().FirstOrDefault(maker => maker.GetParameters().Length == arity)
            : null;

    private static KeyValuePair<object?, object?>[] Entries(IDictionary map) =>
        [.. map.Keys.Cast<object>().Select(key => new KeyValuePair<object?, object?>(key, map[key]))];

    private static bool IsCollection(Type type) => type.IsArray || type.Namespace == "System.Collections.Generic";

    private static bool IsFraction(Type type) =>
        type == typeof(float) || type == typeof(double) || type == typeof(decimal);

    private static MethodInfo? Implicit(object value, Type type) => new[] { type, value.GetType() }
        .SelectMany(owner => owner.GetMember("op_Implicit")).Cast<MethodInfo>()
        .FirstOrDefault(
            method => method.ReturnType == type && method.GetParameters()[0].ParameterType == value.GetType());

    private static object? Number(object value, Type type)
    {
        try
        {
            var number = value is BigInteger large ? (decimal)large : value;
            return type == typeof(bool) || (value is double && !IsFraction(type))
                ? null
                : Convert.ChangeType(number, type);
        }
        catch (OverflowException)
        {
            return null;
        }
    }

    private Delegate Idler(Type type)
    {
        if (!idlers.TryGetValue(type, out var idler))
        {
            var parameters = type.GetMethod("Invoke")!.GetParameters()
                .Select(parameter => Expression.Parameter(parameter.ParameterType));
            idlers[type] = idler = Expression.Lambda(type, Expression.Empty(), parameters).Compile();
        }
        return idler;
    }

    private object? Collection(List<object?> items, Type type, string name)
    {
        if ((type.GetElementType() ?? type.GetGenericArguments().FirstOrDefault()) is not { } element)
        {
            return type.IsInstanceOfType(items) ? items : null;
        }
        var array = Array.CreateInstance(element, items.Count);
        for (var place = 0; place < items.Count; place++)
        {
            array.SetValue(To(items[place], element, name), place);
        }
        var general = type.Name.Contains("Set") ? typeof(HashSet<>) : typeof(List<>);
        var concrete = type.IsInterface ? general.MakeGenericType(element) : type;
        return type.IsArray ? array : Activator.CreateInstance(concrete, [array]);
    }

    private IDictionary Map(KeyValuePair<object?, object?>[] pairs, Type key, Type entry)
    {
        var map = (IDictionary)Activator.CreateInstance(typeof(Dictionary<,>).MakeGenericType(key, entry))!;
        Array.ForEach(pairs, pair => map[To(pair.Key, key)!] = To(pair.Value, entry));
        return map;
    }
}
