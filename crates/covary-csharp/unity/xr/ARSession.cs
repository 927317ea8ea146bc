using System.Collections;
using Covary;
using UnityEngine.XR.ARSubsystems;

namespace UnityEngine.XR.ARFoundation;

public enum ARSessionState
{
    None,
    Unsupported,
    CheckingAvailability,
    NeedsInstall,
    Installing,
    Ready,
    SessionInitializing,
    SessionTracking,
}

/// <summary>Version 1's name for <see cref="ARSessionState"/>.</summary>
public enum ARSystemState
{
    None,
    Unsupported,
    CheckingAvailability,
    NeedsInstall,
    Installing,
    Ready,
    SessionInitializing,
    SessionTracking,
}

public enum TrackingMode { DontCare, RotationOnly, PositionAndRotation }

public sealed class ARSession : MonoBehaviour
{
    internal const string Tracking = "/device.isTracking";

    private int resets;

    public static event Action<ARSessionStateChangedEventArgs>? stateChanged
    {
        add => Handlers<ARSessionStateChangedEventArgs>.Current.All += value;
        remove => Handlers<ARSessionStateChangedEventArgs>.Current.All -= value;
    }

    [Uses(Tracking)]
    public static ARSessionState state =>
        Stage.Scene.device.isTracking ? ARSessionState.SessionTracking : ARSessionState.SessionInitializing;

    [Uses(Tracking)]
    public static NotTrackingReason notTrackingReason =>
        Stage.Scene.device.isTracking ? NotTrackingReason.None : NotTrackingReason.InsufficientFeatures;

    public bool attemptUpdate { get; set; } = true;

    public bool matchFrameRateRequested { get; set; } = true;

    public TrackingMode requestedTrackingMode { get; set; } = TrackingMode.PositionAndRotation;

    [Uses(nameof(requestedTrackingMode))]
    public TrackingMode currentTrackingMode => requestedTrackingMode;

    [Uses(nameof(matchFrameRateRequested))]
    public bool matchFrameRateEnabled => matchFrameRateRequested;

    [Uses(nameof(matchFrameRateRequested))]
    public bool matchFrameRate { get => matchFrameRateRequested; set => matchFrameRateRequested = value; }

    public int resetCount => resets;

    public static IEnumerator CheckAvailability() => Array.Empty<object>().GetEnumerator();

    public static IEnumerator Install() => CheckAvailability();

    /// <summary>Anchors are lost. The surfaces are found again at once.</summary>
    [Uses(nameof(resetCount))]
    public void Reset()
    {
        resets++;
        foreach (var lost in ARWorld.All<ARTrackable>().Where(each => each is ARAnchor or ARReferencePoint).ToList())
        {
            lost.Lose();
        }
    }
}

/// <summary>Version 1's entry to the session.</summary>
public static class ARSubsystemManager
{
    public static event Action<ARCameraFrameEventArgs>? cameraFrameReceived
    {
        add => Handlers<ARCameraFrameEventArgs>.Current.All += value;
        remove => Handlers<ARCameraFrameEventArgs>.Current.All -= value;
    }

    public static event Action<ARSystemStateChangedEventArgs>? systemStateChanged
    {
        add => Handlers<ARSystemStateChangedEventArgs>.Current.All += value;
        remove => Handlers<ARSystemStateChangedEventArgs>.Current.All -= value;
    }

    [Uses(ARSession.Tracking)]
    public static ARSystemState systemState => (ARSystemState)ARSession.state;
}

/// <summary>Holds a static event's handlers for no longer than the scene.</summary>
internal sealed class Handlers<TArgs>
{
    public static Handlers<TArgs> Current => Stage.State<Handlers<TArgs>>();

    public Action<TArgs>? All { get; set; }
}
