using System.Globalization;
using Fields = System.Collections.Generic.IReadOnlyDictionary<string, object>;

namespace Covary.Host;

/// <summary>The game objects of one scene or prefab. What an instance of a prefab brings into it is not seen.</summary>
internal sealed class Hierarchy
{
    /// <summary>Every call builds these, so there are few.</summary>
    const int MostChildren = 8, Deepest = 2;

    readonly Dictionary<long, Fields> objects = [];

    /// <summary>By the number of the game object.</summary>
    readonly Dictionary<long, Fields> transforms = [];

    readonly bool isPrefab;

    public Hierarchy(string path)
    {
        isPrefab = Paths.Is(path, ".prefab");
        AssetFile.ReadBodies(path, found =>
        {
            objects[found.Id] = found.Fields;
            if (Id(found.Fields, "m_GameObject") is { } host)
                transforms[host] = found.Fields;
        });
    }

    /// <param name="hosts">For each script's object in this file, the number of its game object.</param>
    public Rig? RigOf(Fields script, IReadOnlyDictionary<long, long> hosts)
    {
        if (Id(script, "m_GameObject") is not { } own || BodyOf(own, 0) is not { } body)
            return null;
        Dictionary<string, Link> links = [];
        foreach (var (name, value) in script.Where(field => !Serialised.EngineFields.Contains(field.Key)))
        {
            if (Id(script, name) is not { } id)
                continue;
            long host = objects.TryGetValue(id, out var known) ? Id(known, "m_GameObject") ?? id
                : hosts.GetValueOrDefault(id);
            links[name] = ((Fields)value).ContainsKey("guid")
                ? new(null, IsPrefab: true, null, null)
                : new(BodyOf(host, 1), IsPrefab: false, PathTo(host, own, 0), HasParent(host));
        }
        return new(body, HasParent(own), links);
    }

    /// <summary>Null for a reference that leads nowhere.</summary>
    public static long? Id(Fields? fields, string name) => Id(fields?.GetValueOrDefault(name));

    static long? Id(object? reference) =>
        long.TryParse((reference as Fields)?.GetValueOrDefault("fileID") as string, out long id) && id != 0 ? id : null;

    long? HostOf(long? transform) => Id(objects.GetValueOrDefault(transform ?? 0), "m_GameObject");

    /// <summary>The top of a prefab may be put anywhere.</summary>
    bool? HasParent(long host) => !transforms.TryGetValue(host, out var own) ? null
        : Id(own, "m_Father") != null ? true
        : isPrefab ? null : false;

    string? PathTo(long host, long top, int depth)
    {
        if (host == top)
            return "";
        var above = depth < Deepest ? HostOf(Id(transforms.GetValueOrDefault(host), "m_Father")) : null;
        return above != null && PathTo(above.Value, top, depth + 1) is { } start && Text(host, "m_Name") is [_, ..] name
            ? $"{start}/{name}"
            : null;
    }

    string? Text(long host, string name) => objects.GetValueOrDefault(host)?.GetValueOrDefault(name) as string;

    Body? BodyOf(long host, int depth)
    {
        if (!transforms.TryGetValue(host, out var own))
            return null;
        IEnumerable<float> Numbers(string name, params float[] usual) => usual.Select((number, axis) =>
            float.TryParse(
                (own.GetValueOrDefault(name) as Fields)?.GetValueOrDefault($"{"xyzw"[axis]}") as string,
                CultureInfo.InvariantCulture, out float read) && float.IsFinite(read) ? read : number);
        var below = depth < Deepest ? own.GetValueOrDefault("m_Children") as IReadOnlyList<object> : null;
        var children = (below ?? []).Select(child => BodyOf(HostOf(Id(child)) ?? 0, depth + 1)).OfType<Body>();
        return new(
            Text(host, "m_Name") ?? "",
            Text(host, "m_TagString") ?? "Untagged",
            int.TryParse(Text(host, "m_Layer"), out int layer) ? layer & 31 : 0,
            [
                .. Numbers("m_LocalPosition", 0, 0, 0), .. Numbers("m_LocalRotation", 0, 0, 0, 1),
                .. Numbers("m_LocalScale", 1, 1, 1),
            ],
            [.. children.Take(MostChildren)]);
    }
}
