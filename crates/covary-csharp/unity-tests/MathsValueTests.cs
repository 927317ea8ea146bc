using Unity.Mathematics;
using UnityEngine;

namespace Covary.Tests;

internal static class MathsValueTests
{
    public static void SpaceIsLeftHanded()
    {
        Expect.Near(Quaternion.Euler(0, 90, 0) * Vector3.forward, Vector3.right);
        Expect.Near(Quaternion.Euler(90, 0, 0) * Vector3.forward, Vector3.down);
        Expect.Near(Quaternion.Euler(0, 0, 90) * Vector3.right, Vector3.up);
        Expect.Equal(Vector3.Cross(Vector3.right, Vector3.up), Vector3.forward);
        Expect.Near(Vector3.SignedAngle(Vector3.forward, Vector3.right, Vector3.up), 90);
        Expect.Near(Vector2.SignedAngle(Vector2.up, Vector2.right), -90);
        Expect.Equal(Vector2.Perpendicular(Vector2.right), Vector2.up);
        Expect.Equal(new Plane(Vector3.zero, Vector3.forward, Vector3.right).normal, Vector3.up);
    }

    public static void NumbersRoundAndWrap()
    {
        Expect.Equal((Mathf.Round(10.5f), Mathf.Round(11.5f), Mathf.RoundToInt(-10.5f)), (10, 12, -10));
        Expect.Equal((Mathf.Sign(0), Mathf.FloorToInt(-10.2f), Mathf.CeilToInt(-10.7f)), (1, -11, -10));
        Expect.Equal((Mathf.DeltaAngle(1080, 90), Mathf.DeltaAngle(10, 350)), (90, -20));
        Expect.Equal((Mathf.Repeat(-1, 3), Mathf.Repeat(3, 2.5f), Mathf.PingPong(4, 3)), (2, 0.5f, 2));
        Expect.Equal((Mathf.LerpAngle(350, 10, 0.5f), Mathf.MoveTowardsAngle(350, 10, 5)), (360, 355));
        Expect.Equal((Mathf.InverseLerp(5, 10, 20), Mathf.InverseLerp(5, 5, 5)), (1, 0));
        Expect.Equal(Mathf.MoveTowards(0, 1, -2), -2);
        Expect.Equal((Mathf.NextPowerOfTwo(139), Mathf.NextPowerOfTwo(256)), (256, 256));
        Expect.Equal((Mathf.ClosestPowerOfTwo(7), Mathf.ClosestPowerOfTwo(19)), (8, 16));
        Expect.True(Mathf.IsPowerOfTwo(32) && !Mathf.IsPowerOfTwo(7));
        Expect.True(Mathf.Approximately(1, 1.0000005f) && !Mathf.Approximately(0, 1e-10f));
        Expect.Equal((Mathf.Min(3, 1, 2), Mathf.Max(0.5f, 2, 1), Mathf.SmoothStep(0, 32, 0.25f)), (1, 2, 5));
        Expect.Equal((math.sign(0f), math.max(7, 2) / 2, math.min(float.NaN, 1)), (0, 3, 1));
    }

    public static void SmoothDampFollowsACriticallyDampedSpring()
    {
        var (position, angle, speed, turning) = (0f, 350f, 0f, 0f);
        for (var frame = 0; frame < 50; frame++)
        {
            position = Mathf.SmoothDamp(position, 1, ref speed, 1, Mathf.Infinity, 0.02f);
            angle = Mathf.SmoothDampAngle(angle, 10, ref turning, 1, Mathf.Infinity, 0.02f);
        }
        Expect.Near(position, 1 - 3 * Mathf.Exp(-2), 1e-3f);
        Expect.Near(angle, 350 + 20 * position, 1e-3f);
    }

    public static void OperatorsAreTolerantAndEqualsIsExact()
    {
        var tiny = new Vector3(9e-6f, 0, 0);
        Expect.True(tiny == Vector3.zero && !tiny.Equals(Vector3.zero) && tiny * 2 != Vector3.zero);
        Expect.Equal((tiny.normalized, (tiny * 2).normalized), (Vector3.zero, Vector3.right));
        Expect.True(Quaternion.Euler(0, 0.1f, 0) == Quaternion.identity);
        Expect.True(Quaternion.Euler(0, 360, 0) != Quaternion.identity);
        Expect.Equal(Quaternion.Angle(Quaternion.Euler(0, 360, 0), Quaternion.identity), 0);
        Expect.Equal((-Vector3.zero).GetHashCode(), Vector3.zero.GetHashCode());
    }

    public static void DegenerateInputsHaveAnswers()
    {
        Expect.Equal(Quaternion.LookRotation(Vector3.zero), Quaternion.identity);
        Expect.Near(Quaternion.LookRotation(Vector3.up), Quaternion.Euler(-90, 0, 0));
        Expect.Near(Quaternion.LookRotation(Vector3.right, Vector3.zero), Quaternion.Euler(0, 90, 0));
        Expect.Equal(Quaternion.AngleAxis(30, Vector3.zero), Quaternion.identity);
        Expect.Equal(default(Quaternion).normalized, Quaternion.identity);
        Expect.Equal(default(Quaternion).eulerAngles, Vector3.zero);
        Expect.Near(Quaternion.Euler(90, 50, 20).eulerAngles, new(90, 30, 0), 1e-3f);
        Expect.Near(Quaternion.Euler(-10, -20, 0).eulerAngles, new(350, 340, 0), 1e-3f);
        Expect.Equal(Vector3.Angle(Vector3.zero, Vector3.up), 0);
        Expect.Equal(Vector3.ProjectOnPlane(Vector3.one, Vector3.zero), Vector3.one);
        Expect.Equal(Matrix4x4.Scale(new(1, 0, 1)).inverse, Matrix4x4.zero);
        Expect.True(!new Plane(Vector3.up, 0).Raycast(new(Vector3.up, Vector3.right), out var enter) && enter == 0);
        Expect.Throws<IndexOutOfRangeException>(() => _ = Vector3.one[3]);
        Expect.Throws<IndexOutOfRangeException>(() => _ = Matrix4x4.identity[16]);
    }

    public static void ProjectionsFollowOpenGL()
    {
        var perspective = Matrix4x4.Perspective(90, 2, 1, 10);
        Expect.Near(perspective.MultiplyPoint(new(2, 1, -1)), new(1, 1, -1));
        Expect.Near(perspective.MultiplyPoint(new(0, -10, -10)), new(0, -1, 1));
        foreach (var matrix in new[] { Matrix4x4.Frustum(-1, 3, 2, 5, 2, 10), Matrix4x4.Ortho(-1, 3, 2, 5, 2, 10) })
        {
            Expect.Near(matrix.MultiplyPoint(new(3, 2, -2)), new(1, -1, -1));
            var planes = matrix.decomposeProjection;
            Expect.Near(new Vector3(planes.left, planes.top, planes.zFar), new(-1, 5, 10));
        }
        Expect.Near(Matrix4x4.LookAt(Vector3.up, Vector3.one, Vector3.up).MultiplyPoint(Vector3.up), Vector3.up * 2);
    }

    public static void ValuesPrintAsInTheConsole()
    {
        Expect.Equal($"{new Vector3(1, 2.5f, -3)} {Vector2.one:F0}", "(1.00, 2.50, -3.00) (1, 1)");
        Expect.Equal(Quaternion.identity.ToString(), "(0.00000, 0.00000, 0.00000, 1.00000)");
        Expect.Equal($"{Color.red} {(Color32)Color.yellow}", "RGBA(1.000, 0.000, 0.000, 1.000) RGBA(255, 235, 4, 255)");
        Expect.Equal(new Rect(1, 2, 3, 4).ToString("F0"), "(x:1, y:2, width:3, height:4)");
    }

    public static void BoxesKeepTheirOtherEdges()
    {
        var rect = new Rect(0, 0, 4, 2) { xMin = 1, yMax = 5 };
        Expect.Equal(rect, Rect.MinMaxRect(1, 0, 4, 5));
        Expect.True(rect.Contains(rect.min) && !rect.Contains(rect.max) && !rect.Overlaps(new(4, 0, 1, 1)));
        var inverted = new Rect(3, 3, -2, -2);
        Expect.True(inverted.Contains(new(2, 2), true) && !inverted.Contains(new Vector2(2, 2)));
        Expect.Equal(new RectOffset(1, 2, 3, 4).Add(Rect.zero), new Rect(-1, -3, 3, 7));
        Expect.Equal(new RectInt(2, 2, -2, 3).allPositionsWithin.Count(), 6);
        var bounds = new Bounds(Vector3.zero, Vector3.one * 2);
        bounds.Encapsulate(new Vector3(3, 0, 0));
        bounds.Expand(2);
        Expect.Equal(bounds, new Bounds(Vector3.right, new(6, 4, 4)));
        Expect.True(bounds.Contains(bounds.max) && bounds.SqrDistance(new(7, 0, 0)) == 9);
    }

    public static void ColoursParse()
    {
        Expect.True(ColorUtility.TryParseHtmlString("#F00", out var color) && color == Color.red);
        Expect.True(ColorUtility.TryParseHtmlString("lime", out color) && color == Color.green);
        Expect.True(!ColorUtility.TryParseHtmlString("FF0000", out _));
        Expect.True(!ColorUtility.TryParseHtmlString("#12", out _));
        Expect.True(Color.HSVToRGB(2f / 3, 1, 1) == Color.blue && Color.HSVToRGB(1, 1, 1) == Color.red);
    }

    public static void CurvesPassThroughTheirKeys()
    {
        var line = AnimationCurve.Linear(1, 10, 3, 20);
        Expect.Equal((line.Evaluate(0), line.Evaluate(1.5f), line.Evaluate(9)), (10, 12.5f, 20));
        (line.preWrapMode, line.postWrapMode) = (WrapMode.PingPong, WrapMode.Loop);
        Expect.Equal((line.Evaluate(0.5f), line.Evaluate(3.5f)), (12.5f, 12.5f));
        Expect.Equal((line.AddKey(new(2, 0)), line.AddKey(new(2, 5)), line.Evaluate(2)), (1, -1, 0));
        Expect.Near(AnimationCurve.EaseInOut(0, 0, 1, 32).Evaluate(0.25f), 5);
        var weighted = new AnimationCurve(new Keyframe(0, 0, 1, 1, 0.8f, 0.8f), new Keyframe(1, 1, 1, 1, 0.1f, 0.1f));
        Expect.Near(weighted.Evaluate(0.3f), 0.3f);
    }

    public static void GradientsBlendColourAndAlphaApart()
    {
        var gradient = new Gradient();
        gradient.SetKeys([new(Color.blue, 1), new(Color.red, 0)], [new(1, 0.5f), new(0, 1)]);
        Expect.Equal(gradient.Evaluate(0.75f), new Color(0.25f, 0, 0.75f, 0.5f));
        Expect.Equal((gradient.Evaluate(-1), gradient.Evaluate(2).b), (Color.red, 1));
        gradient.mode = GradientMode.Fixed;
        Expect.Equal(gradient.Evaluate(0.25f), Color.blue);
    }

    public static void OnlyBuiltInLayersHaveNames()
    {
        LayerMask mask = LayerMask.GetMask("Default", "UI");
        Expect.Equal((mask.value, LayerMask.LayerToName(4)), (33, "Water"));
        Expect.Throws<UnsupportedException>(() => LayerMask.NameToLayer("SceneDefaults"));
        UnsupportedException.Pending = null;
    }
}
