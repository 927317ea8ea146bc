using System.Text;
using Microsoft.CodeAnalysis.Text;

namespace Covary.Host.Weaving;

/// <summary>A text with wraps put in, which remembers where each part came from.</summary>
internal sealed class MappedText
{
    private readonly string source;
    private readonly StringBuilder woven = new();
    private readonly List<int> starts = [];
    private readonly List<(int Place, Piece? Owner)> origins = [];
    private readonly Stack<Wrap> open = new();
    private int copied;

    public MappedText(string source, TextSpan span, IEnumerable<Wrap> wraps)
    {
        (this.source, copied) = (source, span.Start);
        foreach (var wrap in wraps.OrderBy(wrap => (wrap.Span.Start, -wrap.Span.End, wrap.Layer)))
        {
            // What lies in replaced text goes with it.
            if (wrap.Span.Start >= copied)
            {
                Open(wrap);
            }
        }
        Advance(span.End);
    }

    public string Text => woven.ToString();

    /// <summary>The place in the source that one in the woven text stands for, and the piece that wrote it.</summary>
    public (int Place, Piece? Owner) Origin(int position)
    {
        int found = starts.BinarySearch(position);
        int index = found >= 0 ? found : ~found - 1;
        var (place, owner) = origins[index];
        return (owner == null ? place + position - starts[index] : place, owner);
    }

    private void Open(Wrap wrap)
    {
        Advance(wrap.Span.Start);
        Append(wrap.Before, wrap.Span.Start, wrap.Owner);
        if (wrap.After == null)
        {
            copied = wrap.Span.End;
        }
        else
        {
            open.Push(wrap);
        }
    }

    private void Advance(int place)
    {
        while (open.TryPeek(out var wrap) && wrap.Span.End <= place)
        {
            Copy(open.Pop().Span.End);
            Append(wrap.After, wrap.Span.Start, wrap.Owner);
        }
        Copy(place);
    }

    private void Copy(int end)
    {
        Append(source.AsSpan(copied, end - copied), copied, null);
        copied = end;
    }

    private void Append(ReadOnlySpan<char> text, int place, Piece? owner)
    {
        if (!text.IsEmpty)
        {
            starts.Add(woven.Length);
            origins.Add((place, owner));
            woven.Append(text);
        }
    }
}
