using System.IO;
using Fields = System.Collections.Generic.IReadOnlyDictionary<string, object>;

namespace Covary.Host;

/// <summary>The values that a project's scenes, prefabs and assets give to the fields of its scripts.</summary>
internal sealed class Serialised
{
    const int MostInstances = 20;
    const int MostInPrefab = 10_000;

    static readonly string[] Kinds = [".unity", ".prefab", ".asset"];

    public static readonly HashSet<string> EngineFields =
    [
        "m_ObjectHideFlags", "m_CorrespondingSourceObject", "m_PrefabInstance", "m_PrefabAsset", "m_PrefabInternal",
        "m_PrefabParentObject", "m_GameObject", "m_Enabled", "m_EditorHideFlags", "m_Script", "m_Name",
        "m_EditorClassIdentifier",
    ];

    readonly string folder;
    readonly Dictionary<string, string> scripts = [];
    readonly Dictionary<string, string> prefabFiles = [];
    readonly Dictionary<string, Dictionary<long, AssetObject>> prefabs = [];
    readonly Dictionary<string, (List<Fields> Overridden, List<Fields> Stored)> byScript = [];
    readonly Dictionary<string, Rig> rigs = [];

    Serialised(string folder) => this.folder = folder;

    public static Serialised Read(string folder, IReadOnlyList<string> files)
    {
        var values = new Serialised(folder);
        var project = new ProjectFiles(folder, files);
        foreach (string file in files)
        {
            if (Paths.Is(file, ".cs") && project.Guid(file) is { } script)
            {
                values.scripts[file] = script;
                values.byScript[script] = ([], []);
            }
            else if (Paths.Is(file, ".prefab") && project.Guid(file) is { } prefab)
            {
                values.prefabFiles.TryAdd(prefab, file);
            }
        }
        if (values.scripts.Count > 0)
        {
            foreach (string file in Kinds.SelectMany(kind => files.Where(file => Paths.Is(file, kind))))
                values.Collect(file);
        }
        return values;
    }

    /// <summary>
    /// The fields of up to 20 objects of a script: first those that override a prefab's values, then those in
    /// scenes, prefabs and assets. A value is a string, a dictionary or a list. Unity stores an array of integers,
    /// enums or bools as one string of little-endian hexadecimal.
    /// </summary>
    public IReadOnlyList<Fields> Instances(string scriptPath) =>
        scripts.TryGetValue(scriptPath, out string? script)
            ? [.. byScript[script].Overridden.Concat(byScript[script].Stored).Take(MostInstances)]
            : [];

    /// <summary>That of its first object in a scene, or else in a prefab.</summary>
    public Rig? RigOf(string scriptPath) => rigs.GetValueOrDefault(scripts.GetValueOrDefault(scriptPath, ""));

    void Collect(string file)
    {
        List<AssetObject> placed = [];
        AssetFile.Read(Path.Combine(folder, file), Wanted, found =>
        {
            if (found.Script is not null)
            {
                byScript[found.Script].Stored.Add(UsersFields(found.Fields));
                placed.Add(found);
                return;
            }
            foreach (var (part, _) in Instantiate(found, 0).Where(entry => entry.Changed))
            {
                if (byScript[part.Script!].Overridden is { Count: < MostInstances } overridden)
                    overridden.Add(UsersFields(part.Fields));
            }
        });
        if (placed.Count > 0)
            AddRigs(new(Path.Combine(folder, file)), placed);

        bool Wanted(string script) => byScript.TryGetValue(script, out var seen) && seen.Stored.Count < MostInstances;
    }

    void AddRigs(Hierarchy hierarchy, List<AssetObject> placed)
    {
        var hosts = placed.DistinctBy(found => found.Id)
            .ToDictionary(found => found.Id, found => Hierarchy.Id(found.Fields, "m_GameObject") ?? 0);
        foreach (var found in placed)
        {
            if (hierarchy.RigOf(found.Fields, hosts) is { } rig && !rigs.TryAdd(found.Script!, rig))
            {
                var first = rigs[found.Script!];
                rigs[found.Script!] = first.HasParent == rig.HasParent ? first : first with { HasParent = null };
            }
        }
    }

    /// <summary>The scripts' objects that an instance of a prefab brings into its file.</summary>
    IEnumerable<(AssetObject Part, bool Changed)> Instantiate(AssetObject instance, int depth)
    {
        if (PrefabOverride.Source(instance.Fields) is not { } source || Prefab(source, depth) is not { } parts)
            return [];
        var removed = PrefabOverride.Removed(instance.Fields);
        var overrides = PrefabOverride.Of(instance.Fields)
            .Where(change => !EngineFields.Contains(change.Path[0])).ToLookup(change => change.Target);
        return
            from part in parts.Values
            where !removed.Contains(part.Id)
            let fields = overrides[part.Id].Aggregate(part.Fields, (before, change) => change.ApplyTo(before))
            // This is how Unity numbers the objects of a nested prefab, or of the base of a variant.
            let id = (part.Id ^ instance.Id) & long.MaxValue
            select (new AssetObject(id, part.Script, fields), overrides.Contains(part.Id));
    }

    Dictionary<long, AssetObject>? Prefab(string guid, int depth)
    {
        if (prefabs.TryGetValue(guid, out var known))
            return known;
        if (depth >= UnityYaml.Deepest || !prefabFiles.TryGetValue(guid, out string? file))
            return null;
        // A prefab that contains itself finds itself empty.
        prefabs[guid] = [];
        var parts = new Dictionary<long, AssetObject>();
        AssetFile.Read(Path.Combine(folder, file), byScript.ContainsKey, found =>
        {
            var added = found.Script is null ? Instantiate(found, depth + 1).Select(entry => entry.Part) : [found];
            foreach (var part in added.Take(MostInPrefab - parts.Count))
                parts.TryAdd(part.Id, part);
        });
        return prefabs[guid] = parts;
    }

    static Fields UsersFields(Fields fields) => fields.Where(field => !EngineFields.Contains(field.Key)).ToDictionary();
}
