using Covary;
using UnityEngine;
using UnityEngine.XR.ARFoundation;
using static UnityEngine.XR.ARFoundation.ARRaycastManager;
using FirstTrackableType = UnityEngine.Experimental.XR.TrackableType;
using TrackableType = UnityEngine.XR.ARSubsystems.TrackableType;

namespace Unity.XR.CoreUtils
{
    /// <summary>The camera and the surfaces are given in world space, so they do not follow its transform.</summary>
    public class XROrigin : MonoBehaviour
    {
        [Uses(CameraPosition, CameraRotation)]
        public Camera Camera { get => field ?? Stage.Scene.camera; set; }

        [Uses]
        public GameObject Origin => gameObject;

        [Uses]
        public Transform TrackablesParent => ARWorld.Current.TrackablesParent;

        [Uses(CameraPosition, ARTrackable.Position, ARTrackable.Rotation)]
        public Vector3 CameraInOriginSpacePos => transform.InverseTransformPoint(Camera.transform.position);

        [Uses(CameraPosition, ARTrackable.Position, ARTrackable.Rotation)]
        public float CameraInOriginSpaceHeight => CameraInOriginSpacePos.y;

        internal override void Attached() => OriginWatch.Add(this);
    }
}

namespace UnityEngine.XR.ARFoundation
{
    /// <summary>
    /// The camera and the surfaces are given in world space, so they follow MakeContentAppearAt but not its transform.
    /// </summary>
    public class ARSessionOrigin : MonoBehaviour
    {
        [Uses(CameraPosition, CameraRotation)]
        public Camera camera { get => field ?? Stage.Scene.camera; set; }

        [Uses]
        public Transform trackablesParent => ARWorld.Current.TrackablesParent;

        [Uses(Planes, CameraPosition, CameraRotation, FieldOfView, Platform)]
        public bool Raycast(
            Vector3 screenPoint, List<ARRaycastHit> hitResults,
            FirstTrackableType trackableTypeMask = FirstTrackableType.All) =>
            Cast(RayThrough(screenPoint), hitResults, (TrackableType)trackableTypeMask);

        [Uses(Planes, Platform)]
        public bool Raycast(
            Ray ray, List<ARRaycastHit> hitResults, FirstTrackableType trackableTypeMask = FirstTrackableType.All,
            float pointCloudRaycastAngleInDegrees = 5) =>
            Cast(ray, hitResults, (TrackableType)trackableTypeMask);

        [Uses(Planes, CameraPosition, CameraRotation)]
        public void MakeContentAppearAt(Transform content, Vector3 position, Quaternion rotation)
        {
            MakeContentAppearAt(content, position);
            MakeContentAppearAt(content, rotation);
        }

        /// <summary>It leaves the origin at the content, which is then what the world turns about.</summary>
        [Uses(Planes, CameraPosition)]
        public void MakeContentAppearAt(Transform content, Vector3 position)
        {
            ArgumentNullException.ThrowIfNull(content);
            var target = content.position;
            OriginWatch.Allow(() =>
            {
                ARWorld.Current.MoveOrigin(transform, target - position, Quaternion.identity);
                var children = transform.Cast<Transform>().Select(child => (child, child.position)).ToList();
                transform.position = target;
                children.ForEach(kept => kept.child.position = kept.position);
            });
        }

        [Uses(Planes, CameraPosition, CameraRotation)]
        public void MakeContentAppearAt(Transform content, Quaternion rotation)
        {
            ArgumentNullException.ThrowIfNull(content);
            var target = Quaternion.Inverse(rotation) * content.rotation;
            var turn = target * Quaternion.Inverse(transform.rotation);
            OriginWatch.Allow(() => ARWorld.Current.MoveOrigin(transform, Vector3.zero, turn));
        }

        internal override void Attached() => OriginWatch.Add(this);
    }
}
