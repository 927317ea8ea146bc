using UnityEngine;

/// <summary>Eases an object towards a spot that is fixed relative to a target.</summary>
public class Follower : MonoBehaviour
{
    [SerializeField] Transform target;
    [SerializeField] Vector3 offset = new Vector3(0, 0, 1);
    [SerializeField] float sharpness = 5;

    void LateUpdate()
    {
        if (target == null)
            return;
        var goal = target.TransformPoint(offset);
        var share = 1 - Mathf.Exp(-sharpness * Time.deltaTime);
        transform.position = Vector3.Lerp(transform.position, goal, share);
    }
}
