using Covary;

namespace UnityEngine;

public static class Input
{
    private const string TouchesPart = "/input.touches", MousePart = "/input.mouse{0}", KeyPart = "/input.keys.{0}";
    private const string ButtonPart = "/input.buttons.{0}", AxisPart = "/input.axes.{0}";

    [Uses(TouchesPart)]
    public static Touch[] touches => [.. Controls.touches];

    [Uses(TouchesPart)]
    public static int touchCount => Controls.touches.Length;

    [Uses("/input.mousePosition")]
    public static Vector3 mousePosition => Fingers is [_, ..] all
        ? all.Aggregate(Vector2.zero, (sum, touch) => sum + touch.position) / all.Length
        : Controls.mousePosition;

    [Uses("/input.mouseScrollDelta")]
    public static Vector2 mouseScrollDelta => Controls.mouseScrollDelta;

    [Uses("/input.acceleration")]
    public static Vector3 acceleration => Controls.acceleration;

    [Uses("/input.mouse0")]
    public static bool anyKey => Presses.Any(IsHeld);

    [Uses("/input.mouse0")]
    public static bool anyKeyDown => Presses.Contains(Press.Down);

    public static Gyroscope gyro => Stage.State<Gyroscope>();
    public static bool touchSupported => true;
    public static bool touchPressureSupported => false;
    public static bool mousePresent => false;
    public static DeviceOrientation deviceOrientation => DeviceOrientation.Portrait;

    public static bool multiTouchEnabled
    {
        get => Stage.State<Settings>().MultiTouch;
        set => Stage.State<Settings>().MultiTouch = value;
    }

    public static bool simulateMouseWithTouches
    {
        get => Stage.State<Settings>().MovesMouse;
        set => Stage.State<Settings>().MovesMouse = value;
    }

    /// <summary>The touches that stand for the mouse and its buttons.</summary>
    private static Touch[] Fingers => simulateMouseWithTouches ? Controls.touches : [];

    private static Controls Controls => Stage.Scene.input;

    private static IEnumerable<Press> Presses =>
        [MouseButton(0), MouseButton(1), MouseButton(2), .. Controls.keys.Values, .. Controls.buttons.Values];

    [Uses(TouchesPart)]
    public static Touch GetTouch(int index) => index >= 0 && index < touchCount
        ? Controls.touches[index]
        : throw new ArgumentException("Index out of bounds.");

    [Uses(MousePart)]
    public static bool GetMouseButton(int button) => IsHeld(MouseButton(button));

    [Uses(MousePart)]
    public static bool GetMouseButtonDown(int button) => MouseButton(button) == Press.Down;

    [Uses(MousePart)]
    public static bool GetMouseButtonUp(int button) => MouseButton(button) == Press.Up;

    [Uses(KeyPart)]
    public static bool GetKey(KeyCode key) => IsHeld(Key(key));

    [Uses(KeyPart)]
    public static bool GetKeyDown(KeyCode key) => Key(key) == Press.Down;

    [Uses(KeyPart)]
    public static bool GetKeyUp(KeyCode key) => Key(key) == Press.Up;

    [Uses(KeyPart)]
    public static bool GetKey(string name) => GetKey(KeyNames.Parse(name));

    [Uses(KeyPart)]
    public static bool GetKeyDown(string name) => GetKeyDown(KeyNames.Parse(name));

    [Uses(KeyPart)]
    public static bool GetKeyUp(string name) => GetKeyUp(KeyNames.Parse(name));

    [Uses(ButtonPart)]
    public static bool GetButton(string buttonName) => IsHeld(Controls.buttons.GetValueOrDefault(buttonName));

    [Uses(ButtonPart)]
    public static bool GetButtonDown(string buttonName) => Controls.buttons.GetValueOrDefault(buttonName) == Press.Down;

    [Uses(ButtonPart)]
    public static bool GetButtonUp(string buttonName) => Controls.buttons.GetValueOrDefault(buttonName) == Press.Up;

    [Uses(AxisPart)]
    public static float GetAxis(string axisName) => Controls.axes.GetValueOrDefault(axisName);

    [Uses(AxisPart)]
    public static float GetAxisRaw(string axisName) => GetAxis(axisName);

    private static bool IsHeld(Press press) => press is Press.Down or Press.Held;

    private static Press MouseButton(int button) => button switch
    {
        >= 0 and <= 2 when button < Fingers.Length => Fingers[button].phase switch
        {
            TouchPhase.Began => Press.Down,
            TouchPhase.Ended or TouchPhase.Canceled => Press.Up,
            _ => Press.Held,
        },
        0 => Controls.mouse0,
        1 => Controls.mouse1,
        2 => Controls.mouse2,
        > 2 and <= KeyCode.Mouse6 - KeyCode.Mouse0 => Press.None,
        _ => throw new ArgumentException("Invalid mouse button index."),
    };

    private static Press Key(KeyCode key)
    {
        foreach (var (name, press) in Controls.keys)
        {
            if (press != Press.None && KeyNames.Find(name) == key)
            {
                return press;
            }
        }
        return key is >= KeyCode.Mouse0 and <= KeyCode.Mouse6 ? MouseButton(key - KeyCode.Mouse0) : Press.None;
    }

    private sealed class Settings
    {
        public bool MultiTouch = true, MovesMouse = true;
    }
}

public sealed class Gyroscope
{
    [Uses]
    public bool enabled { get; set; }

    [Uses]
    public float updateInterval { get; set; }

    [Uses("/input.attitude")]
    public Quaternion attitude => Stage.Scene.input.attitude;

    [Uses("/input.rotationRate")]
    public Vector3 rotationRate => Stage.Scene.input.rotationRate;

    [Uses("/input.rotationRate")]
    public Vector3 rotationRateUnbiased => rotationRate;

    /// <summary>The attitude's frame of reference has z upwards.</summary>
    [Uses("/input.attitude")]
    public Vector3 gravity => Quaternion.Inverse(attitude) * Vector3.back;

    [Uses("/input.attitude", "/input.acceleration")]
    public Vector3 userAcceleration => Input.acceleration - gravity;
}

public enum DeviceOrientation { Unknown, Portrait, PortraitUpsideDown, LandscapeLeft, LandscapeRight, FaceUp, FaceDown }
