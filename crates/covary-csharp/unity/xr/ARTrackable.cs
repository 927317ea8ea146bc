using Covary;
using Unity.XR.CoreUtils.Collections;
using UnityEngine.Events;
using UnityEngine.XR.ARSubsystems;

namespace UnityEngine.XR.ARFoundation;

[SuppliedAs(typeof(ARPlane))]
public abstract class ARTrackable : MonoBehaviour
{
    internal const string Position = "transform.position", Rotation = "transform.rotation";

    [Uses]
    public TrackableId trackableId { get; internal set; }

    [Uses(nameof(trackingState), ARSession.Tracking)]
    public TrackingState trackingState
    {
        get => field == TrackingState.Tracking && !Stage.Scene.device.isTracking ? TrackingState.Limited : field;
        internal set;
    } = TrackingState.Tracking;

    public bool destroyOnRemoval { get; set; } = true;

    [Uses]
    public bool pending => false;

    [Uses(Position, Rotation)]
    public Pose pose => new(transform.position, transform.rotation);

    internal override void Attached() => trackableId = ARWorld.Current.NewId();

    internal void Lose()
    {
        trackingState = TrackingState.None;
        if (destroyOnRemoval)
        {
            Destroy(gameObject);
        }
    }
}

/// <summary>Its events keep their handlers but are never raised: a scan calls handlers itself.</summary>
public abstract class ARTrackableManager<TTrackable> : MonoBehaviour where TTrackable : ARTrackable
{
    private bool prefabKnown;

    [Uses]
    public virtual TrackableCollection<TTrackable> trackables => new([.. ARWorld.All<TTrackable>()]);

    [Uses]
    public UnityEvent<ARTrackablesChangedEventArgs<TTrackable>> trackablesChanged => field ??= new();

    /// <summary>Null until it is set or read. Reading it supplies what a designer would have assigned.</summary>
    private protected GameObject? AssignedPrefab { get; private set; }

    private protected GameObject? Prefab
    {
        get => prefabKnown ? AssignedPrefab : Prefab = Stage.Furnish(typeof(TTrackable).Name);
        set => (AssignedPrefab, prefabKnown) = (value, true);
    }

    public void SetTrackablesActive(bool active)
    {
        foreach (var trackable in trackables)
        {
            trackable.gameObject.SetActive(active);
        }
    }

    private protected static TTrackable? Find(TrackableId id) =>
        ARWorld.All<TTrackable>().FirstOrDefault(trackable => trackable.trackableId == id);
}

/// <summary>Like Unity's, it serves foreach but is no IEnumerable, so users' own extension methods bind.</summary>
public readonly struct TrackableCollection<TTrackable> where TTrackable : ARTrackable
{
    private readonly List<TTrackable> items;

    internal TrackableCollection(List<TTrackable> items) => this.items = items;

    public int count => items.Count;

    public TTrackable this[TrackableId trackableId] => TryGetTrackable(trackableId, out var trackable)
        ? trackable!
        : throw new KeyNotFoundException($"There is no trackable with the id {trackableId}.");

    public IEnumerator<TTrackable> GetEnumerator() => items.GetEnumerator();

    public bool TryGetTrackable(TrackableId trackableId, out TTrackable? trackable) =>
        (trackable = items.Find(item => item.trackableId == trackableId)) is not null;
}

public readonly struct ARTrackablesChangedEventArgs<TTrackable>(
    List<TTrackable> added, List<TTrackable> updated, List<TTrackable> removed) where TTrackable : ARTrackable
{
    public ReadOnlyList<TTrackable> added { get; } = new(added);

    public ReadOnlyList<TTrackable> updated { get; } = new(updated);

    public ReadOnlyList<KeyValuePair<TrackableId, TTrackable>> removed { get; } =
        new(removed.ConvertAll(trackable => KeyValuePair.Create(trackable.trackableId, trackable)));
}
