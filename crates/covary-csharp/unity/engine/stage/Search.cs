using UnityEngine;
using Object = UnityEngine.Object;

namespace Covary;

/// <summary>
/// Finds objects in the scene. What is sought singly and was never there is supplied, once, so that it stays gone
/// after it is destroyed or deactivated.
/// </summary>
internal sealed class Search
{
    private readonly HashSet<object> spent = [];

    private static Search Current => Stage.State<Search>();

    /// <summary>Keeps an object that is being destroyed from being supplied again.</summary>
    public static void Retire(GameObject gone)
    {
        Current.spent.Add(gone.name);
        Current.spent.Add(new Tag(gone.OwnTag));
    }

    public static void Retire(Component gone) => Current.spent.Add(gone.GetType());

    public static IEnumerable<Object> All(Type type, bool includeInactive)
    {
        if (!type.IsAssignableFrom(typeof(GameObject)) && !type.IsAssignableTo(typeof(Component)))
        {
            throw new UnsupportedException($"a list of the loaded assets of type {type.Name}");
        }
        if (type == typeof(Camera))
        {
            _ = Stage.Scene.camera;
        }
        return Stage.Objects.Where(host => includeInactive || host.activeInHierarchy)
            .SelectMany(host => host.Components.Prepend<Object>(host))
            .Where(type.IsInstanceOfType);
    }

    public static Object? One(Type type, bool includeInactive)
    {
        if (All(type, includeInactive).FirstOrDefault() is { } found)
        {
            return found;
        }
        var kind = Kind.Of(type);
        if (kind.IsGeneral || type == typeof(GameObject) || All(type, includeInactive: true).Any()
            || Current.spent.OfType<Type>().Any(type.IsAssignableFrom))
        {
            return null;
        }
        if (kind.IsOnCamera)
        {
            return Stage.Scene.camera.IsAlive ? Stage.TrySupply(Stage.Scene.camera.gameObject, type) : null;
        }
        var host = Stage.Furnish(type.Name);
        var supplied = Stage.TrySupply(host, type);
        if (supplied is null)
        {
            Stage.Scene.Objects.Remove(host);
        }
        return supplied;
    }

    /// <summary>A path is names joined by slashes. With a leading slash, it starts at a root.</summary>
    public static GameObject? ByPath(string path)
    {
        var names = path.TrimStart('/').Split('/');
        var matches = Stage.Objects.Where(candidate => EndsPath(candidate.transform, names, path.StartsWith('/')));
        var found = matches.FirstOrDefault(match => match.activeInHierarchy);
        if (found is null && names[^1] != "" && !matches.Any())
        {
            found = Supply(names);
        }
        return found is { IsAlive: true, activeInHierarchy: true } ? found : null;
    }

    public static IEnumerable<GameObject> AllTagged(string tag)
    {
        if (tag == Scene.MainCameraTag)
        {
            _ = Stage.Scene.camera;
        }
        return Stage.Objects.Where(candidate => (candidate.OwnTag ?? GameObject.NoTag) == tag
            && candidate.activeInHierarchy);
    }

    public static GameObject? ByTag(string tag)
    {
        var found = AllTagged(tag).FirstOrDefault();
        if (found is null && !Stage.Objects.Any(other => other.OwnTag == tag) && Current.spent.Add(new Tag(tag)))
        {
            found = Stage.Furnish(tag);
            found.tag = tag;
        }
        return found;
    }

    private static GameObject? Supply(string[] names)
    {
        if (names[^1] is Scene.MainCameraName or "AR Camera")
        {
            return Stage.Scene.camera.IsAlive ? Stage.Scene.camera.gameObject : null;
        }
        if (names.Length > 1)
        {
            return ByPath(names[0])?.transform.Find(string.Join('/', names[1..]))?.gameObject;
        }
        return Current.spent.Add(names[0]) ? Stage.Furnish(names[0]) : null;
    }

    private static bool EndsPath(Transform? last, ReadOnlySpan<string> names, bool fromRoot) => names.IsEmpty
        ? !fromRoot || last is null
        : last?.name == names[^1] && EndsPath(last.parent, names[..^1], fromRoot);

    private sealed record Tag(string? Name);
}
