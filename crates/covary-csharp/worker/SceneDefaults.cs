using System.Collections;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Threading;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Covary;

/// <summary>Supplies whatever a designer would have put in a scene and dragged into a component's fields.</summary>
internal sealed class SceneDefaults
{
    /// <summary>References of references are wired this deep.</summary>
    private const int MaxDepth = 3;

    private static readonly string[] Messages = ["Awake", "OnEnable", "Start"];
    private static readonly JsonSerializerOptions SnakeCase =
        new() { PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower };

    private readonly Project project;
    private readonly Decoder decoder;
    private readonly Dictionary<Type, Wiring[]> wirings = [];
    private readonly Dictionary<Type, bool> isOnCamera = [];
    private readonly Dictionary<Type, Func<object?>> blanks = [];
    private readonly Dictionary<Type, bool> hasSetUp = [];
    private readonly Dictionary<Type, Rig?> rigs = [];

    /// <summary>A scene has one of each of the project's components, which all that need one share.</summary>
    private readonly Dictionary<Type, Object> cast = [];

    private readonly List<Component> sleepers = [];
    private (object Actor, string Message)? heldBack;
    private bool isLive;
    private int depth;

    public SceneDefaults(Project project, Decoder decoder)
    {
        (this.project, this.decoder, Coercion, Losses) = (project, decoder, new(Furnish), new(project));
        Stage.Supplier = (host, type) => Concrete(type) is { } concrete ? Add(host, concrete, true) : null;
        Stage.Dispatch = Dispatch;
    }

    public Coercion Coercion { get; }
    public Losses Losses { get; }

    /// <summary>Whether a field refers to a child, so that to set one part may move another.</summary>
    public bool HasNestedReferences { get; private set; }

    public static bool IsSerialised(FieldInfo field) => !field.IsStatic && !field.IsInitOnly
        && (field.IsPublic || field.IsDefined(typeof(SerializeField)))
        && !field.IsDefined(typeof(NonSerializedAttribute));

    public void Reset()
    {
        (isLive, depth, heldBack, Hooks.PassOver) = (true, 0, null, null);
        HasNestedReferences = false;
        cast.Clear();
        sleepers.Clear();
        Losses.Clear();
    }

    public bool HasSetUp(Type type) => hasSetUp.TryGetValue(type, out var known) ? known : hasSetUp[type] =
        Project.Lineage(type).Any(owner => Messages.Any(name => owner.GetMember(name, Project.Declared).Length > 0));

    /// <summary>The object that a scene is about. Nothing wakes until <see cref="SetUp"/>.</summary>
    public Object Cast(Type type)
    {
        isLive = false;
        type = Concrete(type)
            ?? throw new FaultException("unavailable", $"no class that can be built is a {type.Name}");
        var isComponent = type.IsSubclassOf(typeof(Component));
        if (!isComponent)
        {
            return (Object)Furnish(type, "")!;
        }
        var host = Stage.Furnish(type.Name);
        (host.tag, host.IsPrefab) = (GameObject.NoTag, false);
        RigOf(type)?.Body.Dress(host);
        return Add(host, type, true);
    }

    public void Invite(Type[] company)
    {
        foreach (var type in company)
        {
            Furnish(type, type.Name);
        }
    }

    /// <summary>
    /// Wakes and starts every component, but for the actor's messages from <paramref name="until"/> on.
    /// </summary>
    public void SetUp(object actor, string? until)
    {
        heldBack = Messages.Contains(until) ? (actor, until!) : null;
        isLive = true;
        WakeSleepers();
        heldBack = null;
    }

    private void WakeSleepers()
    {
        var (outer, gap, pending) = (Hooks.PassOver, Hooks.Gap, UnsupportedException.Pending);
        // What a component depends on was added after it, and wakes before it.
        var components = sleepers.ToArray();
        Array.Reverse(components);
        sleepers.Clear();
        Hooks.PassOver = Losses.PassOver;
        Array.ForEach(components, Stage.Wake);
        if (outer == null)
        {
            Stage.StartPending();
        }
        (Hooks.PassOver, Hooks.Gap, UnsupportedException.Pending) = (outer, gap, pending);
    }

    /// <summary>As in Unity, an error in one message of the set-up does not keep the others from being sent.</summary>
    private object? Dispatch(MethodInfo message, object receiver, object?[]? args)
    {
        if (IsHeldBack(receiver, message.Name))
        {
            return null;
        }
        var isSetUp = Hooks.PassOver != null;
        var (gap, pending) = (Hooks.Gap, UnsupportedException.Pending);
        if (isSetUp)
        {
            (Hooks.Gap, UnsupportedException.Pending) = (-1, null);
        }
        try
        {
            var result = Reflect.Invoke(message, receiver, args);
            // An asynchronous message raises its error here.
            (SynchronizationContext.Current as Continuations)?.Drain();
            if (isSetUp && Hooks.Swallowed() is { } lack)
            {
                Losses.Fail(receiver, message.Name, lack);
            }
            return result;
        }
        catch (Exception error) when (isSetUp && Hooks.Stop == null)
        {
            Losses.Fail(receiver, message.Name, error);
            return null;
        }
        finally
        {
            if (isSetUp)
            {
                (Hooks.Gap, UnsupportedException.Pending) = (gap, pending);
            }
        }
    }

    private bool IsHeldBack(object receiver, string message) => heldBack is var (actor, until)
        && actor == receiver
        && Array.IndexOf(Messages, message) >= Array.IndexOf(Messages, until);

    private bool IsOnCamera(Type type) => isOnCamera.TryGetValue(type, out var known)
        ? known
        : isOnCamera[type] = type.IsDefined(typeof(OnCameraAttribute));

    private Rig? RigOf(Type type) => rigs.TryGetValue(type, out var known)
        ? known
        : rigs[type] = project.Entry("rigs", project.PathOf(type))?.Deserialize<Rig>(SnakeCase);

    private static GameObject Host(string name, bool isCamera) =>
        isCamera ? Stage.Scene.camera.gameObject : Stage.Furnish(name);

    /// <summary>Null for a type that cannot be made.</summary>
    private object? Furnish(Type type, string name)
    {
        if (type == typeof(GameObject) || type == typeof(Transform))
        {
            var host = Host(name, name.Contains("camera", StringComparison.OrdinalIgnoreCase));
            return type == typeof(GameObject) ? host : host.transform;
        }
        if (Reflect.IsStandIn(type) && type.IsSubclassOf(typeof(Component)))
        {
            return Host(name, IsOnCamera(type)).GetComponent(type);
        }
        if (Concrete(type) is not { } concrete)
        {
            return null;
        }
        if (!concrete.IsSubclassOf(typeof(Component)))
        {
            return cast.GetValueOrDefault(concrete) ?? Blank(concrete);
        }
        // A prefab is only a pattern, and the actor is not its own neighbour.
        var isPattern = name.Contains("prefab", StringComparison.OrdinalIgnoreCase);
        return !isPattern && cast.TryGetValue(concrete, out var shared)
            ? shared
            : Add(Stage.Furnish(name), concrete, !isPattern);
    }

    private Type? Concrete(Type type) => !type.IsAbstract && !type.ContainsGenericParameters
        ? type
        : project.Descendant(type);

    private Component Add(GameObject host, Type type, bool wakes)
    {
        var component = host.Attach(type);
        if (wakes)
        {
            cast.TryAdd(type, component);
            sleepers.Add(component);
        }
        Wire(component);
        if (isLive && depth == 0)
        {
            WakeSleepers();
        }
        return component;
    }

    /// <summary>An asset, or an object of a class that Unity would have read from the scene.</summary>
    private object? Blank(Type type)
    {
        if (!blanks.TryGetValue(type, out var make))
        {
            blanks[type] = make = BlankMaker(type);
        }
        var made = make();
        if (made is ScriptableObject asset)
        {
            cast[type] = asset;
        }
        return made != null && !Reflect.IsStandIn(type) ? Wire(made) : made;
    }

    private static Func<object?> BlankMaker(Type type)
    {
        var isAsset = type.IsSubclassOf(typeof(Object));
        var isEvent = type.IsSubclassOf(typeof(UnityEngine.Events.UnityEventBase));
        var isKnown = isAsset || isEvent || type.IsDefined(typeof(SerializableAttribute));
        var isForeign = type.IsSubclassOf(typeof(Delegate)) || type.Assembly == typeof(object).Assembly;
        if (!isKnown || type.IsValueType || isForeign)
        {
            return () => null;
        }
        if (type.GetConstructor(Project.Declared & ~BindingFlags.Static, []) != null)
        {
            return () => Activator.CreateInstance(type, true);
        }
        return () => isAsset ? null : RuntimeHelpers.GetUninitializedObject(type);
    }

    private object Wire(object owner)
    {
        depth++;
        foreach (var (field, isSaved, value) in WiringOf(owner.GetType()))
        {
            if (isSaved || (field.GetValue(owner) == null && (value != null || depth <= MaxDepth)))
            {
                field.SetValue(owner, value == null ? Refer(owner, field) : value());
            }
        }
        depth--;
        return owner;
    }

    /// <summary>What the project's scenes have in this field, as far as they tell.</summary>
    private object? Refer(object owner, FieldInfo field)
    {
        var type = field.FieldType;
        if (owner is not Component holder || RigOf(owner.GetType())?.Links.GetValueOrDefault(field.Name) is not { } link)
        {
            return Furnish(type, field.Name);
        }
        var isBody = type == typeof(GameObject) || type == typeof(Transform);
        var isEngines = isBody || (Reflect.IsStandIn(type) && type.IsSubclassOf(typeof(Component)) && !IsOnCamera(type));
        // Two fields for one object would be two parts of a scene that cannot differ.
        var isNear = isEngines && link.Path != null && !(isBody && link.Path == "");
        if (isNear && holder.transform.Find(link.Path!) is { } body)
        {
            HasNestedReferences |= link.Path != "";
            return type == typeof(GameObject) ? body.gameObject : body.GetComponent(type);
        }
        var thing = Furnish(type, field.Name);
        if (isEngines && Coercion.TransformOf(thing)?.gameObject is { OwnTag: null } host)
        {
            host.IsPrefab = link.IsPrefab;
            link.Body?.Dress(host);
        }
        return thing;
    }

    /// <summary>Each serialised field that needs a value: a saved one, an empty one, or else an object.</summary>
    private Wiring[] WiringOf(Type type) =>
        wirings.TryGetValue(type, out var known) ? known : wirings[type] = [.. Plans(type)];

    private IEnumerable<Wiring> Plans(Type type)
    {
        var saved = project.Entry("saved", project.PathOf(type));
        return Project.Lineage(type)
            .Where(owner => !Reflect.IsStandIn(owner))
            .SelectMany(owner => owner.GetFields(Project.Declared))
            .Where(IsSerialised)
            .Select(field => Plan(field, saved))
            .Where(plan => plan.IsSaved || plan.Field.FieldType is { IsValueType: false, IsInterface: false });
    }

    private Wiring Plan(FieldInfo field, JsonElement? saved)
    {
        var kind = field.FieldType;
        if (saved?.TryGetProperty(field.Name, out var json) == true && decoder.Read(json) is { } value)
        {
            return new(field, true, () => Coercion.To(value, kind));
        }
        if (kind.IsAssignableTo(typeof(IList)) && (kind.IsSZArray || kind.IsGenericType))
        {
            return new(field, false, () => Coercion.To(new List<object?>(), kind));
        }
        return new(field, false, kind == typeof(string) ? () => "" : null);
    }

    private sealed record Wiring(FieldInfo Field, bool IsSaved, Func<object?>? Value);
}
