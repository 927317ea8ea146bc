using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Covary.Host;

/// <summary>The methods and lambdas that the project adds to its events and delegates.</summary>
internal sealed class Subscriptions(Semantics semantics)
{
    private ILookup<string, IMethodSymbol>? handlers;

    /// <summary>Whether this use of an event or a delegate runs its handlers.</summary>
    public static bool IsRaised(ExpressionSyntax use) => use.Parent switch
    {
        MemberAccessExpressionSyntax access when access.Name == use => IsRaised(access),
        MemberAccessExpressionSyntax access => access.Name.Identifier.ValueText == "Invoke",
        InvocationExpressionSyntax => true,
        ConditionalAccessExpressionSyntax access => access.Expression == use,
        _ => false,
    };

    public IEnumerable<IMethodSymbol> Of(ISymbol member)
    {
        handlers ??= semantics.Documents.SelectMany(Find).ToLookup(found => found.Path, found => found.Handler);
        return handlers[member.OriginalDefinition.Path];
    }

    private static IEnumerable<(string Path, IMethodSymbol Handler)> Find(Document document)
    {
        foreach (var node in document.Pruned.SyntaxTree.GetRoot().DescendantNodes())
        {
            if (Parts(node) is var (holder, added)
                && document.Pruned.GetSymbolInfo(holder).Symbol is { InSource: true } member
                && member is IEventSymbol or IFieldSymbol or IPropertySymbol
                && document.Pruned.GetSymbolInfo(added).Symbol is IMethodSymbol handler)
            {
                yield return (member.OriginalDefinition.Path, handler);
            }
        }
    }

    private static (ExpressionSyntax Holder, ExpressionSyntax Added)? Parts(SyntaxNode node) => node switch
    {
        AssignmentExpressionSyntax { Right: LambdaExpressionSyntax } assignment => (assignment.Left, assignment.Right),
        AssignmentExpressionSyntax assignment when assignment.IsKind(SyntaxKind.AddAssignmentExpression) =>
            (assignment.Left, assignment.Right),
        InvocationExpressionSyntax
        {
            Expression: MemberAccessExpressionSyntax { Name.Identifier.ValueText: "AddListener" } access,
            ArgumentList.Arguments: [var only],
        } => (access.Expression, only.Expression),
        _ => null,
    };
}
