using System.Collections;
using System.Reflection;
using UnityEngine;

namespace Covary;

/// <summary>A scene that is built around one component, as a description of its parts has it.</summary>
internal sealed class Set(Type type, List<(string Path, object? Value)> parts)
{
    public Type Type => type;
    public List<(string Path, object? Value)> Parts => parts;

    /// <summary>The component; for a static class, its type. Null until the scene is built.</summary>
    public object? Actor { get; set; }

    public bool HasActed { get; set; }

    /// <summary>
    /// The parts that are watched, each with the value that Covary takes it to have unless it is told otherwise. For
    /// a described part that is the description's, even where a setter has clamped it or two paths lead to one object.
    /// </summary>
    public List<(string Path, object? Value)> Baseline { get; } = [.. parts];

    /// <summary>The parts that differ from that.</summary>
    public List<(string Path, object? Value)> Changes { get; set; } = [];

    public void Describe(string path, object? value)
    {
        parts.RemoveAll(part => part.Path == path);
        parts.Add((path, value));
    }

    /// <summary>Whether the description says that this reference, or one on the way to it, leads nowhere.</summary>
    public bool Lacks(string path) =>
        parts.Exists(part => part.Value == null && $"{path}.".StartsWith($"{part.Path}.", StringComparison.Ordinal));

    public bool Watches(string path)
    {
        foreach (var part in Baseline)
        {
            if (part.Path == path)
            {
                return true;
            }
        }
        return false;
    }
}

/// <summary>Builds scenes, and makes calls in them.</summary>
internal sealed class Director
{
    private readonly Project project;
    private readonly SceneDefaults defaults;
    private readonly Dictionary<(Type, string), bool> saved = [];
    private readonly Dictionary<string, string[]> steps = [];

    public Director(Project project, Decoder decoder)
    {
        (this.project, defaults) = (project, new(project, decoder));
        Paths = new(project, defaults.Coercion) { Assigned = defaults.Losses.Mend };
        Coercion.ActorOf = set => Build(set, null);
    }

    public Coercion Coercion => defaults.Coercion;
    public Paths Paths { get; }

    /// <summary>What a method needed that set-up could not provide.</summary>
    public string? Lack { get; private set; }

    public string Describe(int gap) => defaults.Losses.Describe(gap);

    public void Reset()
    {
        Stage.Reset();
        defaults.Reset();
        Lack = null;
    }

    /// <summary>Gets the scene ready for a target, and gives the receiver.</summary>
    public object Prepare(Set set, Member member)
    {
        Build(set, member);
        if (!set.HasActed)
        {
            set.HasActed = true;
            foreach (var path in member.Wired.Where(path => !set.Lacks(path)))
            {
                var (owner, names) = Locate(set, path);
                Paths.Reach(owner, names.Span);
            }
        }
        // Each call of an update is a frame of its own.
        var name = member.Method.Name;
        if (name is "Update" or "FixedUpdate" || (name == "LateUpdate" && project.Member(set.Type, "Update") == null))
        {
            Stage.AdvanceClock();
        }
        return set.Actor!;
    }

    public object? Act(Set set, Member? member, bool isWatched, Func<object?> call)
    {
        foreach (var path in member?.Watched ?? [])
        {
            if (!set.Watches(path))
            {
                set.Baseline.Add((path, Observe(set, path)));
            }
        }
        try
        {
            var result = call();
            Stage.EndFrame();
            set.Changes = isWatched ? Changes(set) : [];
            return result;
        }
        finally
        {
            Lack ??= defaults.Losses.Among(member?.Touches);
        }
    }

    /// <summary>Whatever is asked of a scene that is no call of a target.</summary>
    public object? Handle(Set set, char kind, string name, List<object?> args, bool isWatched)
    {
        if (kind == 'p' && set.Actor == null)
        {
            set.Describe(name, args[1]);
            return set;
        }
        Build(set, null);
        switch (kind)
        {
            case 'a':
                return Observe(set, name);
            case 'p':
                Apply(set, name, args[1]);
                Stage.Scene.Origins?.Settle();
                return set;
            case 'm' when name == "next_frame":
                return Act(set, null, isWatched, () =>
                {
                    Stage.NextFrame();
                    return null;
                });
            case 'm' when name is "surface_at" or "is_spawned_at" && args is [_, var point]:
                var pixel = (Vector2)Coercion.To(point, typeof(Vector2))!;
                return name == "surface_at" ? Sight.SurfaceAt(pixel) : Sight.IsSpawnedAt(pixel);
            default:
                return kind == 'e' ? set : throw new FaultException("unavailable", $"a scene has no `{name}`");
        }
    }

    /// <summary>
    /// As in Unity, what a scene file could hold is in place before the component wakes. All parts are set after
    /// that, so that they are as described. A set-up message that is the target is left for the call.
    /// </summary>
    private object Build(Set set, Member? first)
    {
        if (set.Actor != null)
        {
            return set.Actor;
        }
        set.Actor = set.Type.IsSubclassOf(typeof(UnityEngine.Object)) ? defaults.Cast(set.Type) : set.Type;
        defaults.Invite(first?.Company ?? []);
        if (defaults.HasSetUp(set.Type))
        {
            ApplySaved(set);
        }
        defaults.SetUp(set.Actor, first?.Method.Name);
        // To move a parent is to move its children, so parents come first.
        ApplyAll(set, ofParents: true);
        ApplyAll(set, ofParents: false);
        if (defaults.HasNestedReferences)
        {
            ApplyAll(set, ofParents: false);
        }
        Stage.BeginCalls();
        return set.Actor;
    }

    private void ApplySaved(Set set)
    {
        foreach (var (path, value) in set.Parts)
        {
            if (IsSaved(set, path))
            {
                Apply(set, path, value);
            }
        }
    }

    private void ApplyAll(Set set, bool ofParents)
    {
        foreach (var (path, value) in set.Parts)
        {
            if ($"{path}.".Contains(".parent.") == ofParents)
            {
                Apply(set, path, value);
            }
        }
    }

    private List<(string Path, object? Value)> Changes(Set set)
    {
        List<(string, object?)> changes = [];
        foreach (var (path, before) in set.Baseline)
        {
            var after = Observe(set, path);
            if (!IsUnchanged(before, after))
            {
                changes.Add((path, after));
            }
        }
        return changes;
    }

    /// <summary>A pose that is set and read again may differ in its last bits.</summary>
    private static bool IsUnchanged(object? before, object? after) => (before, after) switch
    {
        (double old, float now) => (float)old == now,
        (long old, IConvertible now and not (bool or string)) => old == now.ToDouble(null),
        (Quaternion old, Quaternion now) => Difference(old, now) < 1e-6,
        (Pose old, Pose now) => old.position.Equals(now.position) && IsUnchanged(old.rotation, now.rotation),
        (IList old, IList now) => old.Count == now.Count && AreUnchanged(old, now),
        _ => Equals(before, after),
    };

    private static bool AreUnchanged(IList old, IList now) =>
        Enumerable.Range(0, old.Count).All(place => IsUnchanged(old[place], now[place]));

    private static float Difference(Quaternion a, Quaternion b) =>
        Math.Abs(a.x - b.x) + Math.Abs(a.y - b.y) + Math.Abs(a.z - b.z) + Math.Abs(a.w - b.w);

    private bool IsSaved(Set set, string path)
    {
        if (!saved.TryGetValue((set.Type, path), out var isSaved))
        {
            var (owner, names) = Locate(set, path);
            saved[(set.Type, path)] = isSaved = owner switch
            {
                Scene => true,
                _ when owner != set.Actor && owner is not Type => true,
                Type => false,
                _ => Paths.Find(set.Type, names.Span[0]) is not FieldInfo field || SceneDefaults.IsSerialised(field),
            };
        }
        return isSaved;
    }

    private Type Class(string name) =>
        project.Named(name) ?? throw new FaultException("unavailable", $"there is no class `{name}`");

    private void Apply(Set set, string path, object? value)
    {
        if (path.EndsWith(".parent.localScale", StringComparison.Ordinal) && set.Lacks(path))
        {
            return;
        }
        var (owner, names) = Locate(set, path);
        try
        {
            Paths.Set(owner ?? throw new FaultException("unbuildable", $"`{path}` is gone"), names.Span, value);
        }
        catch (Exception error) when (error is not FaultException)
        {
            throw new FaultException("unbuildable", $"raised {error.GetType().Name} in setting `{path}`");
        }
    }

    private object? Observe(Set set, string path)
    {
        var (owner, names) = Locate(set, path);
        return Encoder.Freeze(Paths.Get(owner, names.Span));
    }

    /// <summary>A path that starts with no root of the scene starts at <c>this</c>.</summary>
    private (object? Owner, ReadOnlyMemory<string> Names) Locate(Set set, string path)
    {
        var names = steps.TryGetValue(path, out var known) ? known : steps[path] = path.Split('.');
        return names switch
        {
            ["this", ..] => (set.Actor!, names.AsMemory(1)),
            ["statics", var owner, _, ..] => (Class(owner), names.AsMemory(2)),
            ["found", var name, _, ..] => (GameObject.Find(name), names.AsMemory(2)),
            ["tagged", var tag, _, ..] => (GameObject.FindWithTag(tag), names.AsMemory(2)),
            ["any", var kind, _, ..] => (UnityEngine.Object.FindObjectOfType(Class(kind)), names.AsMemory(2)),
            ["camera" or "time" or "input" or "planes" or "seed" or "spawned" or "device", ..] => (Stage.Scene, names),
            _ => (set.Actor!, names),
        };
    }
}
