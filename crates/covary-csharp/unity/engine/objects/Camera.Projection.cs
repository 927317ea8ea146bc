using Covary;

namespace UnityEngine;

// View space is OpenGL's: the camera looks along -z, and its transform's scale does not count.
public sealed partial class Camera
{
    private const string PositionPart = "transform.position", RotationPart = "transform.rotation";
    private const string LensPart = nameof(fieldOfView);

    private Matrix4x4? customProjection, customView;

    [Uses(LensPart)]
    public Matrix4x4 projectionMatrix
    {
        get => customProjection ?? (orthographic
            ? Matrix4x4.Ortho(
                -orthographicSize * aspect, orthographicSize * aspect, -orthographicSize, orthographicSize,
                nearClipPlane, farClipPlane)
            : Matrix4x4.Perspective(fieldOfView, aspect, nearClipPlane, farClipPlane));
        set => customProjection = value;
    }

    [Uses(PositionPart, RotationPart)]
    public Matrix4x4 worldToCameraMatrix
    {
        get => customView ?? cameraToWorldMatrix.inverse;
        set => customView = value;
    }

    [Uses(PositionPart, RotationPart)]
    public Matrix4x4 cameraToWorldMatrix =>
        customView?.inverse ?? Matrix4x4.TRS(transform.position, transform.rotation, new(1, 1, -1));

    public void ResetProjectionMatrix() => customProjection = null;

    public void ResetWorldToCameraMatrix() => customView = null;

    [Uses(PositionPart, RotationPart, LensPart)]
    public Vector3 WorldToViewportPoint(Vector3 position, MonoOrStereoscopicEye eye = MonoOrStereoscopicEye.Mono)
    {
        var seen = customView?.MultiplyPoint3x4(position)
            ?? FlipZ(transform.InverseTransformDirection(position - transform.position));
        var clip = projectionMatrix * new Vector4(seen.x, seen.y, seen.z, 1);
        return clip.w == 0 ? new(0, 0, -seen.z) : new((clip.x / clip.w + 1) / 2, (clip.y / clip.w + 1) / 2, -seen.z);
    }

    [Uses(PositionPart, RotationPart, LensPart)]
    public Vector3 WorldToScreenPoint(Vector3 position, MonoOrStereoscopicEye eye = MonoOrStereoscopicEye.Mono) =>
        ViewportToScreenPoint(WorldToViewportPoint(position));

    [Uses(PositionPart, RotationPart, LensPart)]
    public Vector3 ViewportToWorldPoint(Vector3 position, MonoOrStereoscopicEye eye = MonoOrStereoscopicEye.Mono)
    {
        var seen = Unproject(position.x, position.y, position.z);
        return customView?.inverse.MultiplyPoint3x4(seen) ?? transform.position + transform.rotation * FlipZ(seen);
    }

    [Uses(PositionPart, RotationPart, LensPart)]
    public Vector3 ScreenToWorldPoint(Vector3 position, MonoOrStereoscopicEye eye = MonoOrStereoscopicEye.Mono) =>
        ViewportToWorldPoint(ScreenToViewportPoint(position));

    [Uses(PositionPart, RotationPart, LensPart)]
    public Ray ViewportPointToRay(Vector3 pos, MonoOrStereoscopicEye eye = MonoOrStereoscopicEye.Mono)
    {
        var along = Unproject(pos.x, pos.y, 1) - Unproject(pos.x, pos.y, 0);
        var direction = customView?.inverse.MultiplyVector(along) ?? transform.rotation * FlipZ(along);
        return new(ViewportToWorldPoint(new(pos.x, pos.y, nearClipPlane)), direction);
    }

    [Uses(PositionPart, RotationPart, LensPart)]
    public Ray ScreenPointToRay(Vector3 pos, MonoOrStereoscopicEye eye = MonoOrStereoscopicEye.Mono)
    {
        Stage.Scene.device.Pixels.Add(pos);
        return ViewportPointToRay(ScreenToViewportPoint(pos));
    }

    public Vector3 ScreenToViewportPoint(Vector3 position)
    {
        var area = pixelRect;
        return new((position.x - area.x) / area.width, (position.y - area.y) / area.height, position.z);
    }

    public Vector3 ViewportToScreenPoint(Vector3 position)
    {
        var area = pixelRect;
        return new(area.x + position.x * area.width, area.y + position.y * area.height, position.z);
    }

    /// <summary>The corners are in the camera's local space: bottom left, top left, top right, bottom right.</summary>
    [Uses(LensPart)]
    public void CalculateFrustumCorners(Rect viewport, float z, MonoOrStereoscopicEye eye, Vector3[] outCorners)
    {
        ArgumentNullException.ThrowIfNull(outCorners);
        if (outCorners.Length < 4)
        {
            throw new ArgumentException("There must be room for four corners.", nameof(outCorners));
        }
        for (var i = 0; i < 4; i++)
        {
            var (x, y) = (i < 2 ? viewport.xMin : viewport.xMax, i is 0 or 3 ? viewport.yMin : viewport.yMax);
            outCorners[i] = FlipZ(Unproject(x, y, z));
        }
    }

    private static Vector3 FlipZ(Vector3 vector) => new(vector.x, vector.y, -vector.z);

    /// <summary>
    /// The point in view space at that distance which shows at (x, y) of the viewport. It solves two linear
    /// equations, as inverting the projection would lose precision to the distant far plane.
    /// </summary>
    private Vector3 Unproject(float x, float y, float distance)
    {
        var projection = projectionMatrix;
        var a = projection.GetRow(0) - projection.GetRow(3) * (2 * x - 1);
        var b = projection.GetRow(1) - projection.GetRow(3) * (2 * y - 1);
        double p = (double)a.z * distance - a.w, q = (double)b.z * distance - b.w;
        var determinant = (double)a.x * b.y - (double)a.y * b.x;
        return new((float)((p * b.y - a.y * q) / determinant), (float)((a.x * q - p * b.x) / determinant), -distance);
    }
}
