using Covary;

namespace UnityEngine;

public sealed partial class GameObject : Object
{
    internal const string NoTag = "Untagged";

    private readonly List<Component> components = [];
    private Transform ownTransform;
    private bool isActive = true, isBeingDestroyed;

    public GameObject() : this("New Game Object")
    {
    }

    public GameObject(string name) : this(name, furnished: false) => Stage.Scene.CountAsSpawned(this);

    public GameObject(string name, params Type[] components) : this(name)
    {
        foreach (var type in components)
        {
            AddComponent(type);
        }
    }

    internal GameObject(string name, bool furnished)
    {
        this.name = name;
        Furnished = furnished;
        ownTransform = Transform.Plain();
        ownTransform.HostObject = this;
        components.Add(ownTransform);
        Stage.Scene.Objects.Add(this);
    }

    public Transform transform => Live(this).ownTransform;

    public GameObject gameObject => Live(this);

    public string tag
    {
        get => OwnTag ?? (Furnished && !IsCopy ? Stage.Scene.device.tag : NoTag);
        set => OwnTag = value;
    }

    internal string? OwnTag { get; set; }

    public int layer { get; set; }

    public bool isStatic { get; set; }

    public bool activeSelf
    {
        get => Live(this).isActive;
        private set => SetActive(value);
    }

    [Uses(nameof(activeSelf))]
    public bool activeInHierarchy => activeSelf && transform.parent?.gameObject.activeInHierarchy != false;

    [Uses(nameof(activeSelf))]
    public bool active
    {
        get => activeInHierarchy;
        set => SetActive(value);
    }

    /// <summary>Whether it stands for an object that a designer wired up, and so has what it is asked for.</summary>
    internal bool Furnished { get; set; }

    internal IReadOnlyList<Component> Components => components;

    public static GameObject Find(string name) => Search.ByPath(name)!;

    public static GameObject FindWithTag(string tag) => Search.ByTag(tag)!;

    public static GameObject FindGameObjectWithTag(string tag) => FindWithTag(tag);

    public static GameObject[] FindGameObjectsWithTag(string tag) => [.. Search.AllTagged(tag)];

    [Uses(nameof(activeSelf))]
    public void SetActive(bool value)
    {
        var wasActive = activeInHierarchy;
        isActive = value;
        if (activeInHierarchy != wasActive)
        {
            ApplyActivation();
        }
    }

    [Uses(nameof(tag))]
    public bool CompareTag(string tag) => Live(this).tag == tag;

    public T AddComponent<T>() where T : Component => (T)AddComponent(typeof(T));

    /// <summary>It gives null where Unity refuses the component.</summary>
    public Component AddComponent(Type componentType)
    {
        if (componentType.IsAbstract || !componentType.IsSubclassOf(typeof(Component)))
        {
            return null!;
        }
        var isSingle = Kind.Of(componentType).IsSingle || componentType.IsAssignableTo(typeof(Transform));
        if (isSingle && Attached(componentType) is { } present)
        {
            // What furnishing supplied need not have been there, so it does not stand in the way.
            return Furnished ? present : null!;
        }
        var before = Live(this).components.Count;
        var added = Attach(componentType);
        components[before..].ForEach(Stage.Wake);
        return added;
    }

    /// <summary>Constructs and attaches a component, after those that it requires, and sends no message.</summary>
    internal Component Attach(Type type)
    {
        foreach (var required in Kind.Of(type).Required)
        {
            if (Attached(required) is null && !required.IsAssignableFrom(type)
                && Kind.Of(required).Concrete is { } kind)
            {
                AttachAlone(kind);
            }
        }
        return AttachAlone(type);
    }

    internal Component AttachAlone(Type type)
    {
        if (type.IsInstanceOfType(ownTransform))
        {
            return ownTransform;
        }
        var component = (Component)Kind.Of(type).Construct();
        component.HostObject = this;
        if (component is Transform replacement)
        {
            replacement.TakePlaceOf(ownTransform);
            components[0] = ownTransform = replacement;
        }
        else
        {
            components.Add(component);
        }
        component.Attached();
        return component;
    }

    /// <summary>The first component of that type that is already there.</summary>
    internal Component? Attached(Type type)
    {
        foreach (var component in components)
        {
            if (type.IsInstanceOfType(component))
            {
                return component;
            }
        }
        return null;
    }

    internal void Detach(Component component)
    {
        components.RemoveAll(attached => ReferenceEquals(attached, component));
        Spend(component.GetType());
        Search.Retire(component);
    }

    /// <summary>A copy without components or children.</summary>
    internal GameObject BareCopy() => new(name, Furnished)
    {
        OwnTag = OwnTag,
        layer = layer,
        isStatic = isStatic,
        isActive = isActive,
        IsCopy = true,
        spent = spent == null ? null : [.. spent],
    };

    /// <summary>Tells the scripts here and below that they have become active or inactive.</summary>
    internal void ApplyActivation()
    {
        foreach (var script in ScriptsBelow().OrderBy(script => script.ExecutionOrder))
        {
            script.FollowActivation();
        }
    }

    internal override void TearDown()
    {
        if (isBeingDestroyed)
        {
            return;
        }
        isBeingDestroyed = true;
        var scripts = ScriptsBelow();
        scripts.ForEach(script => script.Retire());
        scripts.ForEach(script => script.AnnounceDestruction());
        if (WasDestroyed)
        {
            return;
        }
        var doomed = Subtree(includeInactive: true).ToList();
        ownTransform.LinkTo(null);
        foreach (var gone in doomed)
        {
            Search.Retire(gone);
            gone.components[1..].ForEach(component => component.TearDown());
        }
        doomed.ForEach(gone => gone.WasDestroyed = true);
        Stage.Scene.Objects.RemoveAll(candidate => candidate.WasDestroyed);
    }

    private List<MonoBehaviour> ScriptsBelow() =>
        [.. Subtree(includeInactive: true).SelectMany(host => host.components).OfType<MonoBehaviour>()];

    /// <summary>This object and its descendants, depth first.</summary>
    private IEnumerable<GameObject> Subtree(bool includeInactive) => transform.ChildTransforms
        .Where(child => includeInactive || child.gameObject.activeInHierarchy)
        .SelectMany(child => child.gameObject.Subtree(includeInactive))
        .Prepend(this);

    /// <summary>This object and its ancestors, nearest first.</summary>
    private IEnumerable<GameObject> Ancestry(bool includeInactive)
    {
        yield return this;
        for (var above = transform.parent; above is not null; above = above.parent)
        {
            if (includeInactive || above.gameObject.activeInHierarchy)
            {
                yield return above.gameObject;
            }
        }
    }
}
