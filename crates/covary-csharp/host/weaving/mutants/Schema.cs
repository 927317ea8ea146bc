using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Covary.Host.Weaving;

/// <summary>Compiles the mutants of one sheet into it, each behind a switch.</summary>
internal sealed class Schema(Sheet sheet, Func<int> nextSite)
{
    private readonly Dictionary<(SyntaxNode, bool), Site> sites = [];
    private readonly Wrap[] guards = [.. sheet.Pieces.SelectMany(piece => piece.Wraps())];
    private int renamed;

    /// <param name="constant">The largest constant around the edit. It is switched whole, to fold as written.</param>
    public (Site, Arm) Add(Edit edit, ExpressionSyntax? constant, int mutant)
    {
        var node = edit.Instead == null ? constant ?? edit.Node : edit.Node;
        bool isStatement = edit.Instead != null || CanBeStatement(node);
        var host = isStatement && node.Parent is ExpressionStatementSyntax statement ? statement : node;
        if (!sites.TryGetValue((host, isStatement), out var site))
        {
            site = isStatement
                ? new Site(host.Span, nextSite(), null, "")
                : new Site(host.Span, nextSite(), Discard(host), Cast((ExpressionSyntax)host, host == constant));
            sheet.Pieces.Add(sites[(host, isStatement)] = site);
        }
        string code = edit.Instead ?? Copy(node, edit) + (isStatement ? ";" : "");
        var arm = new Arm(host.Span, mutant, code) { AltersFlow = edit.AltersFlow };
        site.Arms.Add(arm);
        return (site, arm);
    }

    /// <summary>The variables that an expression declares for the code around it.</summary>
    public static IEnumerable<SingleVariableDesignationSyntax> Declared(SyntaxNode node) => node
        .DescendantNodes(inner => inner is not (AnonymousFunctionExpressionSyntax or SwitchExpressionArmSyntax))
        .OfType<SingleVariableDesignationSyntax>();

    /// <summary>Braces would hide the variables that a statement declares from those after it.</summary>
    private bool CanBeStatement(SyntaxNode node) =>
        (node.Parent is ExpressionStatementSyntax && !Declared(node).Any())
        || Function.WithBody(node)?.GivesValue(sheet.Model) == false;

    /// <summary>A conditional expression cannot stand where only a statement's expression can.</summary>
    private (string, string) Discard(SyntaxNode node) =>
        node.Parent is not (ExpressionStatementSyntax or ForStatementSyntax) || Forms.ConditionOf(node.Parent) == node
            ? ("", "")
            : ("global::System.GC.KeepAlive(", ")");

    /// <summary>Makes explicit the conversions that only a constant or a condition gets implicitly.</summary>
    private string Cast(ExpressionSyntax node, bool isConstant)
    {
        var type = sheet.Model.GetTypeInfo(node).Type;
        var wanted = Types.Wanted(sheet.Model, node);
        if (isConstant && Types.IsInteger(type) && Types.IsInteger(wanted) && !Types.Same(type, wanted))
        {
            return $"({wanted!.ToDisplayString()})";
        }
        bool isTruth = node is PrefixUnaryExpressionSyntax { OperatorToken.Text: "!" } not
            ? Types.IsFlag(type) && !Types.IsFlag(sheet.Model.GetTypeInfo(not.Operand).Type)
            : !Types.IsFlag(type) && Forms.ConditionOf(node.Parent) == node;
        return isTruth ? "(bool)" : "";
    }

    /// <summary>The changed node, with guards in its lambdas but no sites.</summary>
    private string Copy(SyntaxNode node, Edit edit)
    {
        bool hasLambda = node.DescendantNodes().Any(inner => inner is AnonymousFunctionExpressionSyntax);
        var inside = hasLambda ? guards.Where(guard => node.Span.Contains(guard.Span) && guard.Span != node.Span) : [];
        return new MappedText(sheet.Text, node.Span, [.. edit.Changes, .. inside, .. Undeclared(node)]).Text;
    }

    /// <summary>A copy assigns the original's <c>out</c> variables, and has pattern variables of its own.</summary>
    private IEnumerable<Wrap> Undeclared(SyntaxNode node)
    {
        foreach (var variable in Declared(node))
        {
            if (variable.Parent is DeclarationExpressionSyntax declaration)
            {
                yield return Wrap.Replace(declaration.Span, variable.Identifier.Text);
                continue;
            }
            var symbol = sheet.Model.GetDeclaredSymbol(variable);
            string name = $"__covary{++renamed}";
            var uses = node.DescendantNodes().OfType<IdentifierNameSyntax>().Where(use =>
                use.Identifier.ValueText == variable.Identifier.ValueText
                && Types.Same(sheet.Model.GetSymbolInfo(use).Symbol, symbol));
            foreach (var use in uses.Append<SyntaxNode>(variable))
            {
                yield return Wrap.Replace(use.Span, name);
            }
        }
    }
}
