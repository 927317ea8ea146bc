using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;

namespace Covary.Host.Weaving;

/// <summary>Numbers the mutants of all files, and describes each in terms of its file as stored.</summary>
internal sealed class Inventory
{
    /// <summary>How many characters a diff shows on each side of a change, and of the change itself.</summary>
    private const int DiffContext = 200, DiffChange = 2000;
    private const int MaxNear = 12;

    private readonly List<(Mutant Mutant, Arm? Arm)> found = [];

    public int Sites { get; private set; }

    public List<Mutant> Mutants() => found.ConvertAll(it => it.Mutant with { Unviable = it.Arm?.Failure });

    public void Add(Sheet sheet)
    {
        var (pragmas, schema, near) = (new Pragmas(sheet), new Schema(sheet, () => Sites++), Numbers(sheet));
        foreach (var (bare, within) in new Finder(sheet, pragmas).Edits())
        {
            var edit = bare.Spaced(sheet.Text);
            if (Describe(sheet, edit, within) is not { } mutant)
            {
                continue;
            }
            mutant = mutant with
            {
                Near = near.GetValueOrDefault(mutant.Line, []),
                LeftOut = within.LeftOut ?? (pragmas.Marks(mutant.Line, mutant.EndLine) ? "pragma" : null),
            };
            var (site, arm) = mutant.LeftOut == null ? schema.Add(edit, within.Constant, found.Count) : default;
            found.Add((mutant with { Site = site?.Number ?? -1 }, arm));
        }
    }

    private static Dictionary<int, double[]> Numbers(Sheet sheet) => sheet.Document.Written.GetRoot()
        .DescendantNodes(node => Constants.Literal(node) == null)
        .Where(node => Constants.Literal(node) is { } value && double.IsFinite(value))
        .GroupBy(node => sheet.LineAt(node.SpanStart), node => Constants.Literal(node)!.Value)
        .ToDictionary(line => line.Key, line => line.Distinct().Take(MaxNear).ToArray());

    /// <returns>Null if the edit touches pruned code, a directive or inactive code.</returns>
    private static Mutant? Describe(Sheet sheet, Edit edit, Within within)
    {
        var (document, file, pruned) = (sheet.Document, sheet.Document.File, edit.Span);
        var span = new TextSpan(document.ToWritten(pruned.Start), pruned.Length);
        string original = sheet.Text[pruned.Start..pruned.End];
        if (!document.IsWritten(pruned) || !sheet.IsKept(edit.Node)
            || !file.Text.AsSpan(span.Start).StartsWith(original))
        {
            return null;
        }
        string replacement = new MappedText(sheet.Text, pruned, edit.Changes).Text;
        string diff = Side('-', sheet, span, original) + Side('+', sheet, span, replacement);
        int line = sheet.LineAt(span.Start), endLine = sheet.LineAt(span.End);
        if (file.Encoding.CodePage != System.Text.Encoding.UTF8.CodePage && !System.Text.Ascii.IsValid(replacement))
        {
            (span, replacement) = Trimmed(span, original, replacement);
        }
        string diagnosis = edit.Operator == Operators.Boundary
            ? "boundary"
            : within.Diagnosis ?? (edit.Operator == Operators.Constant ? "constant" : "assertion_gap");
        return new Mutant(
            file.Path, span.Start, line, endLine, file.ByteOffset(span.Start), file.ByteOffset(span.End),
            file.Text[span.Start..span.End], replacement, edit.Operator, diagnosis, within.Anchor, Site: -1,
            within.Unit, diff, edit.Proof, LeftOut: null, Unviable: null, Near: []);
    }

    /// <summary>The edit without the text that it keeps, which another encoding could not take as UTF-8.</summary>
    private static (TextSpan, string) Trimmed(TextSpan span, string original, string replacement)
    {
        int head = original.AsSpan().CommonPrefixLength(replacement);
        int tail = original[head..].Reverse().Zip(replacement[head..].Reverse())
            .TakeWhile(it => it.First == it.Second).Count();
        return (TextSpan.FromBounds(span.Start + head, span.End - tail), replacement[head..^tail]);
    }

    private static string Side(char sign, Sheet sheet, TextSpan span, string middle)
    {
        string text = sheet.Document.File.Text;
        int from = Math.Max(sheet.Lines.GetLineFromPosition(span.Start).Start, span.Start - DiffContext);
        int to = Math.Min(sheet.Lines.GetLineFromPosition(span.End).End, span.End + DiffContext + 1);
        from += char.IsLowSurrogate(text[from]) ? 1 : 0;
        string whole = text[from..span.Start] + Forms.Cut(middle, DiffChange)
            + Forms.Cut(text[span.End..to], DiffContext);
        return string.Concat(whole.ReplaceLineEndings("\n").Split('\n').Select(line => $"{sign}{line}\n"));
    }
}
