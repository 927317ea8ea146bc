using System.Reflection;
using UnityEngine;

namespace Covary;

/// <summary>Holds the current scene, furnishes it and runs its frames.</summary>
internal static class Stage
{
    public static Scene Scene { get; private set; } = new();

    /// <summary>The live objects, in order of creation.</summary>
    public static IReadOnlyList<GameObject> Objects => Scene.Objects;

    /// <summary>Attaches, wires and wakes a component of the users' own, or gives null if it cannot.</summary>
    public static Func<GameObject, Type, Component?>? Supplier { get; set; }

    /// <summary>Delivers every life-cycle message, timed invocation and resumed step of a coroutine.</summary>
    public static Func<MethodInfo, object, object?[]?, object?> Dispatch { get; set; } =
        (method, target, arguments) => method.Invoke(target, BindingFlags.DoNotWrapExceptions, null, arguments, null);

    public static void Reset() => Scene = new();

    /// <summary>The one <typeparamref name="T"/> of the current scene.</summary>
    public static T State<T>() where T : new()
    {
        var states = Scene.States ??= [];
        if (!states.TryGetValue(typeof(T), out var state))
        {
            states[typeof(T)] = state = new T();
        }
        return (T)state;
    }

    public static GameObject Furnish(string name) =>
        new(name, furnished: true) { IsPrefab = name.Contains("prefab", StringComparison.OrdinalIgnoreCase) };

    public static Component Supply(GameObject host, Type type) =>
        TrySupply(host, type) ?? throw new UnsupportedException($"a component of type {type.Name}");

    public static Component? TrySupply(GameObject host, Type type)
    {
        var kind = Kind.Of(type);
        if (!kind.IsStandIn || kind.Concrete == null)
        {
            return Supplier?.Invoke(host, type);
        }
        var component = host.Attached(type) ?? host.Attach(kind.Concrete);
        Wake(component);
        return component;
    }

    public static void Wake(Component c) => (c as MonoBehaviour)?.WakeIfActive();

    public static void StartPending()
    {
        while (Scene.Scripts.Exists(script => script.AwaitsStart))
        {
            Scene.Scripts.ToList().ForEach(script => script.StartIfDue());
        }
    }

    public static void BeginCalls()
    {
        Scene.Made?.Clear();
        Scene.device.Pixels.Clear();
        Scene.Origins?.Settle();
    }

    public static void AdvanceClock() => Scene.time.Advance();

    public static void EndFrame() => Scene.ScheduleIfAny?.DestroyDue();

    public static void NextFrame()
    {
        AdvanceClock();
        StartPending();
        Scene.time.RunFixedSteps(() =>
        {
            Broadcast(Message.FixedUpdate);
            Scene.ScheduleIfAny?.Run(Phase.FixedUpdate);
        });
        Broadcast(Message.Update);
        Scene.ScheduleIfAny?.Run(Phase.Update);
        Scene.ScheduleIfAny?.Run(Phase.Timers);
        Broadcast(Message.LateUpdate);
        Scene.device.BeforeRender?.Invoke();
        Scene.ScheduleIfAny?.Run(Phase.EndOfFrame);
        EndFrame();
    }

    private static void Broadcast(Message message)
    {
        StartPending();
        foreach (var script in Scene.Scripts.ToArray())
        {
            script.SendIfRunning(message);
        }
    }
}
