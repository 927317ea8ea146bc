using System.Security.Cryptography;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Covary.Host.Weaving;

/// <summary>One document, and the pieces that are to be woven into it.</summary>
internal sealed class Sheet(Document document, IEnumerable<Gap> gaps)
{
    private readonly TextSpan[] gapSpans = [.. gaps.Select(gap => gap.Span)];

    public Document Document { get; } = document;
    public SemanticModel Model => Document.Pruned;
    public SyntaxNode Root { get; } = document.Pruned.SyntaxTree.GetRoot();

    /// <summary>The text of the pruned tree.</summary>
    public string Text { get; } = document.Pruned.SyntaxTree.GetText().ToString();

    public TextLineCollection Lines { get; } = document.Written.GetText().Lines;
    public List<Piece> Pieces { get; } = [];

    /// <summary>The number of each function that is a unit.</summary>
    public Dictionary<SyntaxNode, int> Units { get; } = [];

    public static string Digest(IEnumerable<SyntaxToken> tokens)
    {
        string text = string.Join(' ', tokens.Select(token => token.Text)).Replace("\r\n", "\n");
        return Convert.ToHexStringLower(SHA256.HashData(Encoding.UTF8.GetBytes(text)), 0, 8);
    }

    /// <summary>The line, from 1, of a place in the file's own text.</summary>
    public int LineAt(int written) => Lines.IndexOf(Math.Min(written, Document.File.Text.Length)) + 1;

    /// <summary>The line in the file's own text of a place in the pruned tree.</summary>
    public int LineOf(int pruned) => LineAt(Document.ToWritten(pruned));

    /// <summary>Whether a node starts with the file's own code, and does not stand in for a gap.</summary>
    public bool IsKept(SyntaxNode node)
    {
        int place = Document.ToWritten(node.SpanStart);
        return Document.IsWritten(node.GetFirstToken().Span) && !gapSpans.Any(span => span.Contains(place));
    }

    public bool IsConstant(ExpressionSyntax expression) => Model.GetConstantValue(expression).HasValue;

    /// <summary>Every node that can take a hook, parents first.</summary>
    public IEnumerable<SyntaxNode> Code() => Root.DescendantNodes(IsCode).Where(IsCode);

    /// <summary>False for what only the compiler reads, and for code that is turned into data.</summary>
    public bool IsCode(SyntaxNode node) => node switch
    {
        AttributeListSyntax or PatternSyntax or CaseSwitchLabelSyntax or InterpolationAlignmentClauseSyntax => false,
        UsingDirectiveSyntax or TypeArgumentListSyntax => false,
        AnonymousFunctionExpressionSyntax function => !IsExpressionTree(Model.GetTypeInfo(function).ConvertedType),
        QueryExpressionSyntax query => Model.GetTypeInfo(query).Type?.Name is not ("IQueryable" or "IOrderedQueryable"),
        InvocationExpressionSyntax { Expression: IdentifierNameSyntax name } call =>
            name.Identifier.Text != "nameof" || !IsConstant(call),
        _ => true,
    };

    /// <summary>The text with every piece that has not been rolled back.</summary>
    public MappedText Weave()
    {
        var wraps = Pieces
            .Where(piece => piece.Parts.Any(part => part.Failure == null))
            .SelectMany(piece => piece.Wraps().Select(wrap => wrap with { Owner = wrap.Owner ?? piece }));
        return new MappedText(Text, new TextSpan(0, Text.Length), wraps);
    }

    public SyntaxTree Parse(string text) =>
        CSharpSyntaxTree.ParseText(text, (CSharpParseOptions)Root.SyntaxTree.Options, Root.SyntaxTree.FilePath);

    private static bool IsExpressionTree(ITypeSymbol? type) =>
        type?.ContainingNamespace is { Name: "Expressions", ContainingNamespace.Name: "Linq" };
}
