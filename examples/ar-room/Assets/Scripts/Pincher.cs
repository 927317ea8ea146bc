using UnityEngine;

/// <summary>Scales an object as two fingers spread or close, within limits.</summary>
public class Pincher : MonoBehaviour
{
    [SerializeField] float smallest = 0.1f;
    [SerializeField] float largest = 3;

    void Update()
    {
        if (Input.touchCount != 2)
            return;
        var first = Input.GetTouch(0);
        var second = Input.GetTouch(1);
        var before = Vector2.Distance(first.position - first.deltaPosition, second.position - second.deltaPosition);
        if (before < 1)
            return;
        var now = Vector2.Distance(first.position, second.position);
        transform.localScale = Vector3.one * Mathf.Clamp(transform.localScale.x * now / before, smallest, largest);
    }
}
