using System.Globalization;
using System.IO;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Covary.Host.Weaving;

/// <summary>Compiles an assembly with its pieces, and rolls back those that cause errors.</summary>
internal sealed class Emitter(BuiltAssembly assembly, IReadOnlyList<Sheet> sheets, List<Problem> problems)
{
    /// <summary>From these rounds on, an error costs its whole member, its whole file, and every file.</summary>
    private const int MemberRound = 4, FileRound = 6, AssemblyRound = 7;

    /// <summary>Errors that show far from their cause: a reachable end, or a variable without a value.</summary>
    private static readonly string[] FlowErrors =
        ["CS0161", "CS0163", "CS0165", "CS0170", "CS0177", "CS0269", "CS1643", "CS8070"];

    private sealed record Fault(Sheet Sheet, int Place, Piece? Owner, Diagnostic Error)
    {
        public SyntaxNode[] Around { get; } =
            [.. Sheet.Root.FindToken(Math.Min(Place, Sheet.Text.Length)).Parent!.AncestorsAndSelf()];

        public SyntaxNode Member => Around.FirstOrDefault(node => node is MemberDeclarationSyntax) ?? Sheet.Root;
    }

    /// <param name="prepare">It runs before each attempt.</param>
    /// <returns>Null if not even the unwoven code can be compiled.</returns>
    public byte[]? Emit(Action prepare)
    {
        for (int round = 0; ; round++)
        {
            prepare();
            var (compilation, woven) = Weave();
            using var image = new MemoryStream();
            var result = compilation.Emit(image);
            if (result.Success)
            {
                ReportLostGuards();
                return image.ToArray();
            }
            var errors = result.Diagnostics.Where(error => error.Severity == DiagnosticSeverity.Error).ToList();
            if (round > AssemblyRound)
            {
                string name = assembly.Plan.Name, file = assembly.Plan.Files.FirstOrDefault()?.Path ?? name;
                problems.Add(new Problem(file, null, $"its assembly {name} does not compile: {Message(errors[0])}"));
                return null;
            }
            var faults = Locate(errors, woven);
            if (faults.Count == 0 || round == AssemblyRound)
            {
                sheets.SelectMany(sheet => sheet.Pieces).ToList().ForEach(piece => piece.RollBack(Message(errors[0])));
                round = AssemblyRound;
            }
            // Suspects are chosen before any is rolled back, or a second error would be laid on the next in line.
            var blamed = faults.GroupBy(fault => fault.Member).SelectMany(member => Blame([.. member], round)).ToList();
            blamed.ForEach(blame => blame.Piece.RollBack(Message(blame.Error)));
        }
    }

    private static string Message(Diagnostic error) => $"{error.Id}: {error.GetMessage(CultureInfo.InvariantCulture)}";

    private (CSharpCompilation, Dictionary<SyntaxTree, (Sheet, MappedText)>) Weave()
    {
        var trees = new Dictionary<SyntaxTree, SyntaxTree>();
        var woven = new Dictionary<SyntaxTree, (Sheet, MappedText)>();
        foreach (var sheet in sheets.Where(sheet => sheet.Pieces.Count > 0))
        {
            var mapped = sheet.Weave();
            var tree = trees[sheet.Root.SyntaxTree] = sheet.Parse(mapped.Text);
            woven[tree] = (sheet, mapped);
        }
        var all = assembly.Compilation.SyntaxTrees.Select(tree => trees.GetValueOrDefault(tree, tree));
        return (assembly.Compilation.RemoveAllSyntaxTrees().AddSyntaxTrees(all), woven);
    }

    private static List<Fault> Locate(List<Diagnostic> errors, Dictionary<SyntaxTree, (Sheet, MappedText)> woven)
    {
        var faults = new List<Fault>();
        foreach (var error in errors.OrderBy(error => (error.Location.SourceSpan.Start, error.Id)))
        {
            if (error.Location.SourceTree is { } tree && woven.TryGetValue(tree, out var found))
            {
                var (sheet, mapped) = found;
                var (place, owner) = mapped.Origin(error.Location.SourceSpan.Start);
                faults.Add(new Fault(sheet, place, owner, error));
            }
        }
        return faults;
    }

    /// <summary>Errors in a piece's own text come first, since the member's others may follow from them.</summary>
    private static IEnumerable<(Piece Piece, Diagnostic Error)> Blame(List<Fault> faults, int round) =>
        round < MemberRound && faults.Any(fault => fault.Owner != null)
            ? faults.Where(fault => fault.Owner != null).Select(fault => (fault.Owner!, fault.Error))
            : faults.SelectMany(fault => Suspects(fault, round).Select(piece => (piece, fault.Error)));

    private static List<Piece> Suspects(Fault fault, int round)
    {
        var all = fault.Sheet.Pieces.SelectMany(piece => piece.Parts).Where(piece => piece.Failure == null).ToList();
        List<Piece> Within(TextSpan span) => all.FindAll(piece => span.Contains(piece.Span));
        var member = Within(fault.Member.Span);
        var statement = Within((fault.Around.FirstOrDefault(node => node is StatementSyntax) ?? fault.Member).Span);
        bool isFlow = FlowErrors.Contains(fault.Error.Id);
        List<Piece>[] narrow =
        [
            member.FindAll(piece => isFlow && piece.AltersFlow),
            statement.FindAll(piece => !piece.IsGuard),
        ];
        List<Piece>[] wide = [member.FindAll(piece => !piece.IsGuard), member, all];
        List<Piece>[] circles = round >= FileRound ? [all] : round >= MemberRound ? wide : [.. narrow, .. wide];
        return circles.FirstOrDefault(circle => circle.Count > 0) ?? [];
    }

    private void ReportLostGuards()
    {
        foreach (var sheet in sheets)
        {
            if (sheet.Pieces.Find(piece => piece is { IsGuard: true, Failure: not null }) is { } lost)
            {
                string message = $"it runs without Covary's hooks, which do not compile there: {lost.Failure}";
                problems.Add(new Problem(sheet.Document.File.Path, sheet.LineOf(lost.Span.Start), message));
            }
        }
    }
}
