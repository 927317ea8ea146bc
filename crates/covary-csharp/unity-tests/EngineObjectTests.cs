using UnityEngine;
using UnityEngine.Events;
using Object = UnityEngine.Object;

namespace Covary.Tests;

internal static class EngineObjectTests
{
    public static void ACloneTakesSerialisedFieldsAndRemapsInnerReferences()
    {
        Stage.Reset();
        var original = new GameObject("Thing").AddComponent<Holder>();
        Transform inner = new GameObject("Inner").transform, outer = new GameObject().transform;
        inner.parent = original.transform;
        (original.targets, original.stats, original.Unsaved) = ([inner, outer], new() { size = 3 }, 5);
        original.changed.AddListener(() => throw new InvalidOperationException());
        Stage.BeginCalls();
        var clone = Object.Instantiate(original, Vector3.up, Quaternion.identity);
        clone.changed.Invoke();
        Expect.True(clone.targets.SequenceEqual([clone.transform.GetChild(0), outer]) && clone.targets[0] != inner);
        Expect.True(clone.stats != original.stats && Stage.Scene.spawned.Single() == clone.gameObject);
        Expect.Equal((clone.name, clone.Unsaved, clone.SizeAtAwake), ("Thing(Clone)", 0, 3));
        Expect.Near(clone.targets[0].position, Vector3.up);
    }

    public static void ACloneIsPlacedAsItsOverloadSays()
    {
        Stage.Reset();
        Transform original = new GameObject().transform, parent = new GameObject().transform;
        (original.position, parent.position, parent.localScale) = (Vector3.right, Vector3.up, Vector3.one * 2);
        Expect.Near(Object.Instantiate(original).position, Vector3.right);
        Expect.Near(Object.Instantiate(original, parent).position, new(2, 1, 0));
        Expect.Near(Object.Instantiate(original, parent, true).lossyScale, Vector3.one);
        Expect.Near(Object.Instantiate(original, Vector3.back, Quaternion.identity, parent).position, Vector3.back);
        Expect.Throws<ArgumentException>(() => Object.Instantiate<GameObject>(null!));
    }

    public static void EveryStandInComponentCanBeSuppliedClonedAndDestroyed()
    {
        var types = typeof(Stage).Assembly.GetExportedTypes()
            .Where(type => type.IsSubclassOf(typeof(Component)) && Kind.Of(type).Concrete != null);
        foreach (var type in types)
        {
            Stage.Reset();
            var clone = Object.Instantiate(Stage.Supply(Stage.Furnish("Prefab"), type));
            Stage.NextFrame();
            Object.DestroyImmediate(clone.gameObject);
            Expect.True(type.IsInstanceOfType(clone) && !clone, $"a {type.Name} is cloned and destroyed");
        }
    }

    public static void OnlyFurnishedObjectsSupplyAndOnlyOnce()
    {
        Stage.Reset();
        var furnished = Stage.Furnish("Prop");
        Expect.True(!new GameObject().TryGetComponent<Renderer>(out _));
        Expect.True(furnished.GetComponent<Renderer>() is MeshRenderer);
        Expect.True(furnished.GetComponent<IDisposable>() == null);
        Expect.True(furnished.GetComponent<Camera>() != Camera.main && furnished.transform.parent == null);
        Expect.True(furnished.transform.Find("a/b") == furnished.transform.GetChild(0).GetChild(0));
        Expect.True(Object.Instantiate(furnished).GetComponent<Collider>() is BoxCollider);
        Object.DestroyImmediate(furnished.GetComponent<Renderer>());
        Object.DestroyImmediate(furnished.transform.Find("a").gameObject);
        Expect.True(furnished.GetComponent<Renderer>() == null && furnished.transform.Find("a") == null);
    }

    public static void SingleFindsSupplyOnceAndPluralOnesList()
    {
        Stage.Reset();
        Expect.Equal(Object.FindObjectsOfType<Light>().Length, 0);
        Expect.True(Object.FindFirstObjectByType<Light>() == Object.FindObjectsOfType<Light>().Single());
        Expect.True(GameObject.Find("AR Camera") == GameObject.FindWithTag("MainCamera"));
        Expect.True(Object.FindObjectOfType<Camera>() == Camera.main);
        Expect.True(GameObject.Find("Menu/Back").transform.parent == GameObject.Find("/Menu").transform);
        GameObject.Find("Menu").SetActive(false);
        Object.DestroyImmediate(GameObject.FindWithTag("Player"));
        Expect.True(GameObject.Find("Back") == null && GameObject.FindWithTag("Player") == null);
        Expect.True(Resources.Load("Things/Chair") == Resources.Load<GameObject>("Things/Chair"));
        Expect.Equal(Stage.Scene.spawned.Length, 0);
    }

    public static void ARectTransformTakesThePlaceOfTheTransform()
    {
        Stage.Reset();
        var old = Stage.Furnish("Panel").transform;
        var child = old.GetChild(0);
        old.position = Vector3.up;
        var swapped = old.GetComponent<RectTransform>();
        old.Translate(Vector3.up);
        Expect.True(swapped == old && child.parent is RectTransform && old.transform is RectTransform);
        Expect.Near(swapped.position, Vector3.up * 2);
    }

    public static void AnObjectHasASceneUnlessItIsAPrefab()
    {
        Stage.Reset();
        var prefab = Stage.Furnish("chairPrefab");
        Expect.True(!prefab.scene.IsValid() && Stage.Furnish("Chair").scene.IsValid());
        var (clone, active) = (Object.Instantiate(prefab), UnityEngine.SceneManagement.SceneManager.GetActiveScene());
        var child = clone.transform.GetChild(0).gameObject;
        Object.DontDestroyOnLoad(child);
        Expect.True(child.scene == active && new GameObject().scene.IsValid() && Camera.main.gameObject.scene.isLoaded);
        Object.DontDestroyOnLoad(clone.transform);
        Expect.Equal((child.scene.name, child.scene.buildIndex), ("DontDestroyOnLoad", -1));
        Expect.True(child.scene.GetRootGameObjects().Single() == clone && !active.GetRootGameObjects().Contains(clone));
    }

    public static void RequiredComponentsComeFirst()
    {
        Stage.Reset();
        var host = new GameObject("", typeof(Holder));
        Expect.Equal(string.Join(' ', host.Components.Select(c => c.GetType().Name)), "Transform Light Holder");
    }

    public static void PrimitivesHaveUnitysSizes()
    {
        Stage.Reset();
        Vector3[] sizes = [Vector3.one, new(1, 2, 1), new(1, 2, 1), Vector3.one, new(10, 0, 10), new(1, 1, 0)];
        foreach (var type in Enum.GetValues<PrimitiveType>())
        {
            var primitive = GameObject.CreatePrimitive(type);
            Expect.Near(primitive.GetComponent<Renderer>().bounds.size, sizes[(int)type]);
            Expect.Near(primitive.GetComponent<Collider>().bounds.size, sizes[(int)type]);
        }
    }

    [Serializable]
    private sealed class Stats
    {
        public int size;
    }

    [RequireComponent(typeof(Light))]
    private sealed class Holder : MonoBehaviour
    {
        public List<Transform> targets = [];
        public Stats stats = new();
        public UnityEvent changed = new();
        internal int Unsaved;

        public int SizeAtAwake { get; private set; }

        private void Awake() => SizeAtAwake = stats.size;
    }
}
