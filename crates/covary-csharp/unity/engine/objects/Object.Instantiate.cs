using Covary;

namespace UnityEngine;

public partial class Object
{
    private protected const string SpawnedPart = "/spawned";
    private const string CloneSuffix = "(Clone)";

    [Uses(SpawnedPart)]
    public static Object Instantiate(Object original) => Spawn(original, null, worldSpace: true);

    [Uses(SpawnedPart)]
    public static Object Instantiate(Object original, Transform? parent) => Spawn(original, parent, worldSpace: false);

    [Uses(SpawnedPart)]
    public static Object Instantiate(Object original, Transform? parent, bool instantiateInWorldSpace) =>
        Spawn(original, parent, instantiateInWorldSpace);

    [Uses(SpawnedPart)]
    public static Object Instantiate(Object original, Vector3 position, Quaternion rotation) =>
        Instantiate(original, position, rotation, null);

    [Uses(SpawnedPart)]
    public static Object Instantiate(Object original, Vector3 position, Quaternion rotation, Transform? parent) =>
        Spawn(original, parent, worldSpace: false, (position, rotation));

    [Uses(SpawnedPart)]
    public static T Instantiate<T>(T original) where T : Object => (T)Instantiate((Object)original);

    [Uses(SpawnedPart)]
    public static T Instantiate<T>(T original, Transform? parent) where T : Object =>
        (T)Instantiate((Object)original, parent);

    [Uses(SpawnedPart)]
    public static T Instantiate<T>(T original, Transform? parent, bool worldPositionStays) where T : Object =>
        (T)Instantiate((Object)original, parent, worldPositionStays);

    [Uses(SpawnedPart)]
    public static T Instantiate<T>(T original, Vector3 position, Quaternion rotation) where T : Object =>
        (T)Instantiate((Object)original, position, rotation);

    [Uses(SpawnedPart)]
    public static T Instantiate<T>(T original, Vector3 position, Quaternion rotation, Transform? parent)
        where T : Object => (T)Instantiate((Object)original, position, rotation, parent);

    private static Object Spawn(
        Object? original, Transform? parent, bool worldSpace, (Vector3 Position, Quaternion Rotation)? pose = null)
    {
        if (original is null)
        {
            throw new ArgumentException("The Object you want to instantiate is null.");
        }
        if ((Live(original) as GameObject ?? (original as Component)?.gameObject) is not { } source)
        {
            var asset = original.Clone();
            asset.name = original.name + CloneSuffix;
            return asset;
        }
        var counterpart = Copier.CopyHierarchy(original, source, out var copy);
        copy.name += CloneSuffix;
        copy.transform.LinkTo(parent ? parent : null);
        if (pose is var (position, rotation))
        {
            copy.transform.SetPositionAndRotation(position, rotation);
        }
        else if (!parent)
        {
            copy.transform.SetPositionAndRotation(source.transform.position, source.transform.rotation);
        }
        else if (worldSpace)
        {
            copy.transform.TakeWorldPlacement(source.transform.WorldPlacement);
        }
        if (Stage.Scene.device.hasSolidPrefabs && copy.Furnished && copy.Attached(typeof(Collider)) is null)
        {
            copy.AddComponent<SphereCollider>().radius = 0.1f;
            copy.OwnTag ??= Stage.Scene.device.tag;
        }
        Stage.Scene.CountAsSpawned(copy);
        copy.ApplyActivation();
        return counterpart;
    }
}
