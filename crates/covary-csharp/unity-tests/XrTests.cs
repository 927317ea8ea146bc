using UnityEngine;
using UnityEngine.InputSystem;
using UnityEngine.XR.ARFoundation;
using UnityEngine.XR.ARSubsystems;

namespace Covary.Tests;

internal static class XrTests
{
    private static readonly Vector2 Middle = new(540, 960);
    private static readonly Surface Floor = new(new Vector3(0, -1, 1), Quaternion.identity, new Vector2(2, 4));
    private static readonly Surface Wall = new(new Vector3(0, 0, 3), Quaternion.Euler(-90, 0, 0), new Vector2(2, 2));

    public static void HitsAreSortedAndBoundedUnlessInfinityIsAskedFor()
    {
        var manager = Start<ARRaycastManager>(Wall, Floor);
        Stage.Scene.camera.transform.rotation = Quaternion.Euler(45, 0, 0);
        List<ARRaycastHit> hits = [];
        Expect.True(manager.Raycast(Middle, hits, TrackableType.PlaneWithinInfinity));
        Expect.Near(hits[0].pose.position, new Vector3(0, -1, 1));
        Expect.Near(hits[0].distance, MathF.Sqrt(2));
        Expect.Near(hits[1].pose.position, new Vector3(0, -3, 3));
        Expect.Near(hits[1].pose.rotation, Wall.rotation);
        Expect.True(manager.Raycast(Middle, hits, TrackableType.PlaneWithinPolygon));
        Expect.Equal(hits.Single().trackable, manager.GetComponent<ARPlaneManager>()!.GetPlane(hits[0].trackableId));
        Expect.True(manager.Raycast(Middle, hits, TrackableType.FeaturePoint));
        Expect.Equal(hits.Single().trackableId, TrackableId.invalidId);
        Expect.True(!manager.Raycast(Middle, hits, TrackableType.Image) && hits.Count == 0);
    }

    public static void HitsDifferByDeviceAndPointsBeyondTheScreenLieOnItsEdge()
    {
        var manager = Start<ARRaycastManager>(Floor);
        Stage.Scene.camera.transform.rotation = Quaternion.Euler(45, 20, 0);
        List<ARRaycastHit> edge = [], beyond = [];
        manager.Raycast(new Vector2(0, 960), edge);
        manager.Raycast(new Vector2(-500, 960), beyond);
        Expect.Near(beyond[0].pose.position, edge[0].pose.position);
        Expect.Near(edge[0].pose.rotation, Floor.rotation);
        Stage.Scene.device.isARKit = false;
        manager.Raycast(Middle, edge);
        Expect.Near(edge[0].pose.rotation, Quaternion.Euler(0, 20, 0));
        Stage.Scene.device.isTracking = false;
        Expect.True(!manager.Raycast(Middle, edge) && ARSession.state != ARSessionState.SessionTracking);
    }

    public static void TouchesMoveTheMouseUnlessThatIsSwitchedOff()
    {
        Stage.Reset();
        Stage.Scene.input.touches = [new(Middle, Vector2.zero, UnityEngine.TouchPhase.Began, 0)];
        Expect.True(Input.GetMouseButtonDown(0) && !Input.GetMouseButton(1) && (Vector2)Input.mousePosition == Middle);
        Input.simulateMouseWithTouches = false;
        Expect.True(!Input.GetMouseButton(0) && Input.mousePosition == Vector3.zero);
    }

    public static void MovingCameraAndSurfacesTogetherMovesTheHit()
    {
        var origin = Start<ARSessionOrigin>(Wall);
        List<ARRaycastHit> before = [], after = [];
        var touch = new Vector2(700, 1200);
        Expect.True(origin.Raycast(touch, before));
        var (turn, shift) = (Quaternion.Euler(20, 130, -40), new Vector3(3, -2, 7));
        Stage.Scene.camera.transform.SetPositionAndRotation(shift, turn);
        Stage.Scene.planes = [new Surface(turn * Wall.position + shift, turn * Wall.rotation, Wall.size)];
        Expect.True(origin.Raycast(touch, after, UnityEngine.Experimental.XR.TrackableType.PlaneWithinPolygon));
        Expect.Near(after[0].pose.position, turn * before[0].pose.position + shift);
        Expect.Near(after[0].pose.rotation, turn * before[0].pose.rotation);
    }

    public static void PlanesDescribeTheSurfacesAndKeepInStep()
    {
        var manager = Start<ARPlaneManager>(Floor, Wall);
        List<ARPlane> planes = [];
        manager.GetAllPlanes(planes);
        var (floor, wall) = (planes[0], planes[1]);
        Expect.Equal((floor.alignment, wall.alignment), (PlaneAlignment.HorizontalUp, PlaneAlignment.Vertical));
        Expect.Near(wall.normal, Vector3.back);
        Expect.Near(wall.infinitePlane.GetDistanceToPoint(Vector3.zero), 3);
        Expect.True(floor.boundary.SequenceEqual([new(-1, -2), new(-1, 2), new(1, 2), new(1, -2)]));
        Stage.Scene.planes = [new Surface(Vector3.up, Quaternion.Euler(30, 0, 0), new Vector2(6, 8))];
        Expect.Equal(manager.trackables[floor.trackableId], floor);
        Expect.True(wall == null && manager.trackables.count == 1);
        Expect.Equal(floor.alignment, PlaneAlignment.NotAxisAligned);
        Expect.Near(floor.center, Vector3.up);
        Expect.Near(floor.GetComponent<ARPlaneMeshVisualizer>()!.mesh.bounds.size, new Vector3(6, 0, 8));
        Expect.Equal(Stage.Scene.spawned.Length, 0);
    }

    public static void AnchorsAreSpawnedAndRemoved()
    {
        var manager = Start<ARAnchorManager>();
        var pose = new Pose(new Vector3(1, 2, 3), Quaternion.Euler(0, 40, 0));
        var first = manager.AddAnchor(pose)!;
        var second = manager.TryAddAnchorAsync(pose).GetAwaiter().GetResult();
        Expect.True(second.status.IsSuccess() && second.value!.trackableId != first.trackableId);
        Expect.Near(Stage.Scene.spawned[0].transform.position, pose.position);
        Expect.Equal(manager.GetAnchor(new TrackableId(first.trackableId.ToString())), first);
        Expect.True(manager.RemoveAnchor(first) && !manager.RemoveAnchor(first));
        Stage.EndFrame();
        Expect.Equal(manager.trackables.count, 1);
        manager.GetComponent<ARSession>()!.Reset();
        Stage.EndFrame();
        Expect.Equal(manager.trackables.count, 0);
    }

    public static void ContentAppearsWhereTheRayHit()
    {
        var origin = Start<ARSessionOrigin>(Wall);
        var content = new GameObject().transform;
        content.position = new Vector3(5, 6, 7);
        List<ARRaycastHit> hits = [];
        origin.Raycast(Middle, hits);
        origin.MakeContentAppearAt(content, hits[0].pose.position, hits[0].pose.rotation);
        Expect.True(origin.Raycast(Middle, hits));
        Expect.Near(hits[0].pose.position, new Vector3(5, 6, 7));
        Expect.Near(hits[0].pose.rotation, content.rotation);
    }

    public static void QueriesAreRefusedOnceCodeHasMovedTheOrigin()
    {
        Action<Transform>[] moves =
            [moved => moved.Translate(1, 0, 0), moved => moved.Rotate(0, 5, 0), moved => moved.localScale *= 2];
        foreach (var move in moves)
        {
            var origin = Start<ARSessionOrigin>(Wall);
            move(origin.transform);
            origin.MakeContentAppearAt(new GameObject().transform, Vector3.one);
            Expect.Unsupported(() => origin.Raycast(Middle, []));
            var later = Start<Unity.XR.CoreUtils.XROrigin>(Wall);
            move(later.transform);
            Expect.Unsupported(() => _ = later.GetComponent<ARPlaneManager>().trackables);
            Expect.Unsupported(() => Physics.Raycast(Vector3.zero, Vector3.forward));
        }
    }

    public static void ASceneMayDescribeTheOriginsPose()
    {
        var origin = Start<ARSessionOrigin>(Wall);
        origin.transform.position = Vector3.one;
        Stage.BeginCalls();
        Expect.True(origin.Raycast(Middle, []));
        var argument = Stage.Furnish("Argument").GetComponent<ARSessionOrigin>();
        argument.transform.position = Vector3.up;
        UnityEngine.Object.DestroyImmediate(origin.gameObject);
        Expect.True(argument.Raycast(Middle, []));
    }

    public static void AnObjectMayMoveBelowTheOrigin()
    {
        var marker = Start<Light>(Wall);
        var origin = marker.GetComponentInParent<ARSessionOrigin>();
        Stage.BeginCalls();
        marker.transform.position = Vector3.one;
        Expect.True(origin.Raycast(Middle, []));
    }

    public static void TheInputSystemReadsTheScenesInput()
    {
        Stage.Reset();
        var press = Pointer.current.press;
        Expect.True(!press.isPressed);
        Stage.Scene.input.touches = [new Touch { position = Middle, phase = UnityEngine.TouchPhase.Began }];
        Stage.Scene.input.keys["Return"] = Press.Up;
        Expect.True(press.isPressed && press.wasPressedThisFrame && Keyboard.current.enterKey.wasReleasedThisFrame);
        Expect.Equal(Touchscreen.current.primaryTouch.position.ReadValue(), Middle);
        Expect.True(UnityEngine.InputSystem.EnhancedTouch.Touch.activeTouches.Single().began);
    }

    private static T Start<T>(params Surface[] surfaces) where T : Component
    {
        Stage.Reset();
        Stage.Scene.planes = surfaces;
        var component = Stage.Furnish("Origin").GetComponent<T>()!;
        Stage.BeginCalls();
        return component;
    }
}
