using UnityEngine;

namespace Covary;

internal static class Bodies
{
    /// <summary>Gives an object the tag, the layer and the children that the project's has.</summary>
    public static void Dress(this Body body, GameObject host)
    {
        (host.tag, host.layer) = (body.Tag, body.Layer);
        foreach (var child in body.Children)
        {
            var (made, at) = (Stage.Furnish(child.Name), child.Placement);
            made.transform.LinkTo(host.transform);
            made.transform.SetLocalPositionAndRotation(new(at[0], at[1], at[2]), new(at[3], at[4], at[5], at[6]));
            // A canvas is saved with no size, and gets one when it is laid out.
            made.transform.localScale = at[7] == 0 ? Vector3.one : new(at[7], at[8], at[9]);
            child.Dress(made);
        }
    }
}
