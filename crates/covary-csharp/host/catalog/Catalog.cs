using System.IO;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Covary.Host;

/// <summary>Puts together what Covary and its worker are told about a project.</summary>
internal sealed class Catalog
{
    /// <summary>Classes of the engine that every law can use.</summary>
    private static readonly string[] Prelude =
    [
        "Vector2", "Vector3", "Vector4", "Quaternion", "Pose", "Ray", "Color", "Rect", "Bounds", "Touch", "TouchPhase",
        "Matrix4x4", "Mathf",
    ];

    private readonly Layout layout;
    private readonly Build build;
    private readonly Probed probed;
    private readonly Shapes shapes = new();
    private readonly Semantics semantics;
    private readonly Seeds seeds;
    private readonly Staging? staging;
    private readonly Targets? targets;
    private readonly Dictionary<string, ModuleEntry> modules = [];
    private readonly List<ClassEntry> classes = [];
    private readonly SortedSet<string> methods = new(StringComparer.Ordinal);

    public Catalog(Layout layout, Build build, Probed probed, Serialised serialised)
    {
        (this.layout, this.build, this.probed, semantics) = (layout, build, probed, new(build));
        seeds = new(serialised, semantics);
        if (build.Assemblies is not [{ Compilation: var compilation }, ..])
        {
            return;
        }
        var scene = compilation.GetTypeByMetadataName("Covary.Scene")!;
        staging = new(semantics, shapes, seeds, scene);
        targets = new(semantics, shapes, staging, build.Gaps, layout.UnityVersion != null);
        var declared = semantics.Documents.OrderBy(document => !document.File.Own)
            .SelectMany(document => Declarations.Within<TypeDeclarationSyntax>(document.Pruned.SyntaxTree)
                .Select(node => (Document: document, Node: node, Type: document.Pruned.GetDeclaredSymbol(node)!)))
            .OrderBy(found => found.Type.Arity > 0)
            .Where(found => found.Type.Name != "" && shapes.Types.TryAdd(found.Type.Path, found.Type)).ToList();
        if (layout.UnityVersion != null)
        {
            AddPrelude(scene.ContainingAssembly);
        }
        var own = semantics.Documents.Where(document => document.File.Own);
        foreach (var document in own.OrderBy(document => document.File.Path, StringComparer.Ordinal))
        {
            foreach (var declaration in Declarations.Of(document))
            {
                targets.Add(declaration, ModuleOf(document));
            }
            foreach (var node in Declarations.Within<EnumDeclarationSyntax>(document.Pruned.SyntaxTree))
            {
                shapes.Of(document.Pruned.GetDeclaredSymbol(node)!);
            }
        }
        foreach (var (document, node, type) in declared)
        {
            var module = document.File.Own ? ModuleOf(document) : "";
            targets.AddMaker(type, module, document.File.Own ? document.File.Path : "");
            classes.Add(Class(type, node, module));
        }
        AddAliases();
    }

    public object Report()
    {
        var entries = targets?.Entries ?? [];
        var byFile = entries.Select((entry, number) => (entry, number)).ToLookup(pair => pair.entry.File);
        int? Home(Probe probe) => byFile[probe.File]
            .Where(pair => pair.entry.Span[0] <= probe.Place && probe.Place < pair.entry.Span[1])
            .Select(pair => (int?)pair.number).FirstOrDefault();
        return new
        {
            Unity = layout.UnityVersion,
            Features = Features(),
            Modules = modules.Values,
            Classes = classes.Concat(shapes.Classes),
            Targets = entries.Concat(shapes.Makers),
            Methods = methods,
            Probes = probed.Probes
                .Select(probe => new { Target = Home(probe), probe.Line, probe.Text, probe.Outcome }),
            LeftOut = layout.LeftOut.ToDictionary(pair => pair.Key, pair => pair.Value.Count),
            Problems = layout.Problems.Concat(build.Problems).Concat(probed.Problems),
        };
    }

    public object Manifest()
    {
        var documents = semantics.Documents.ToLookup(document => document.File.Path);
        var spoiled = build.Gaps.Select(gap => Spoiled(gap, documents[gap.File].FirstOrDefault())).ToList();
        var actors = shapes.Types.Values.Where(type => type is { InSource: true, IsEngineObject: true }).ToList();
        var setUps = actors.SelectMany(SetUpWrites).ToDictionary();
        var fragile = spoiled.Concat(setUps.Values).SelectMany(fields => fields).ToHashSet();
        var files = probed.Probes.Select(probe => probe.File).Distinct().Index()
            .ToDictionary(pair => pair.Item, pair => pair.Index);
        MemberEntry WithTouches((MemberEntry Entry, Footprint Footprint) member) =>
            member.Entry with { Touches = [.. Paths(member.Footprint.Used).Where(fragile.Contains)] };
        return new
        {
            Assemblies = build.Assemblies.Select(assembly => assembly.Plan.Name),
            Types = shapes.Types.ToDictionary(pair => pair.Key, pair => QualifiedName(pair.Value)),
            Shapes.Plain,
            Scenes = targets?.Scenes ?? [],
            Saved = actors.ToDictionary(type => type.Path, type => Backstop.Try(() => SavedValues(type), _ => [])),
            Rigs = actors.Select(type => (type.Path, Rig: seeds.RigOf(type))).Where(pair => pair.Rig != null)
                .ToDictionary(),
            SetUps = setUps,
            Members = targets?.Members.ToDictionary(pair => pair.Key, pair => WithTouches(pair.Value)) ?? [],
            Gaps = build.Gaps.Select(gap => new { gap.File, gap.Line, gap.Needs, Spoils = spoiled[gap.Number] }),
            Files = files.Keys,
            Lines = probed.Probes.Select(probe => new[] { files[probe.File], probe.Outcome == null ? probe.Line : 0 }),
        };
    }

    private List<string> Spoiled(Gap gap, Document? document)
    {
        if (gap.Kind != GapKind.Statement || document == null)
        {
            return [];
        }
        var types = Declarations.Within<TypeDeclarationSyntax>(document.Pruned.SyntaxTree)
            .Select(node => document.Pruned.GetDeclaredSymbol(node)!);
        return Backstop.Try(() => Paths(staging!.Spoiled(gap, document)), _ => Paths(types.SelectMany(AllFields)));
    }

    private IEnumerable<(string Message, List<string> Fields)> SetUpWrites(INamedTypeSymbol type)
    {
        foreach (var method in Staging.SetUpMethods(type))
        {
            var fields = Backstop.Try(() => staging!.ChangedBy(type, method), _ => AllFields(type));
            yield return ($"{type.Path}.{method.Name}", Paths(fields));
        }
    }

    private static IEnumerable<ISymbol> AllFields(INamedTypeSymbol type) =>
        type.Lineage.SelectMany(owner => owner.GetMembers())
            .Where(member => member is { InSource: true, Storage: not null });

    private static List<string> Paths(IEnumerable<ISymbol> fields) =>
        [.. fields.Select(field => field.Path).Distinct()];

    private static string QualifiedName(INamedTypeSymbol type) =>
        $"{RuntimeName(type)}, {type.ContainingAssembly.Name}";

    private static string RuntimeName(INamedTypeSymbol type) =>
        type.ContainingType is { } outer ? $"{RuntimeName(outer)}+{type.MetadataName}"
        : type.ContainingNamespace.IsGlobalNamespace ? type.MetadataName
        : $"{type.ContainingNamespace.ToDisplayString().Replace("@", "")}.{type.MetadataName}";

    private Dictionary<string, object> SavedValues(INamedTypeSymbol type) => type.Lineage
        .Where(owner => owner.InSource)
        .SelectMany(owner => owner.GetMembers().OfType<IFieldSymbol>()).DistinctBy(field => field.Name)
        .Select(field => (field.Name, Values: seeds.Saved(type, field)))
        .Where(pair => pair.Values.Count > 0).ToDictionary(pair => pair.Name, pair => pair.Values[0]);

    /// <summary>A file's module is named after its main class, and sees the namespaces that the file does.</summary>
    private string ModuleOf(Document document)
    {
        var types = Declarations.Within<TypeDeclarationSyntax>(document.Written).ToList();
        var stem = Path.GetFileNameWithoutExtension(document.File.Path);
        var main = types.FirstOrDefault(type => type.Identifier.ValueText == stem) ?? types[0];
        var name = Declarations.PathOf(main);
        if (!modules.ContainsKey(name))
        {
            var usings = Declarations.Within<UsingDirectiveSyntax>(document.Written)
                .Where(directive => directive.Alias == null)
                .Select(directive => $"{directive.Name}");
            var spaces = types.SelectMany(type => Outer(Declarations.PathOf(type))).Concat(usings);
            List<string> wildcards = [.. spaces.Where(space => space != name).Distinct()];
            modules[name] = new(name, document.File.Path, Facts.Doc(main), wildcards);
        }
        return name;
    }

    private static IEnumerable<string> Outer(string path) =>
        Enumerable.Range(0, path.Length).Reverse().Where(place => path[place] == '.').Select(place => path[..place]);

    /// <summary>A relation file may also name any other class of a file, or a namespace.</summary>
    private void AddAliases()
    {
        foreach (var entry in classes.Where(entry => entry.Module != "").ToList())
        {
            modules.TryAdd(entry.Path, modules[entry.Module] with { Name = entry.Path, File = "" });
            Outer(entry.Path).ToList().ForEach(space => modules.TryAdd(space, new(space, "", "", [.. Outer(space)])));
        }
    }

    private ClassEntry Class(INamedTypeSymbol type, TypeDeclarationSyntax node, string module)
    {
        var data = type.GetMembers()
            .Where(member => member is { IsImplicitlyDeclared: false, Storage: not null, ValueType: not null })
            .ToList();
        var open = data.Where(member => member.DeclaredAccessibility == Accessibility.Public);
        var bases = type.Lineage.Skip(1).Take(1).Concat(type.Interfaces);
        var written = node.BaseList?.Types.Select(other => other.ToString().Replace("global::", ""));
        return new(type.Path)
        {
            Module = module,
            Doc = Facts.Doc(node),
            Bases = [.. bases.Where(other => other.InSource).Select(other => other.Path)],
            DeclaredBases = [.. written ?? []],
            DeclaredFields = [.. data.Select(member => $"{member.ValueType!.Shown} {member.Name}")],
            Fields = [.. open.Select(member => ReservedNames.Escape(member.Name))],
            Component = type.Is("Component"),
            Scene = targets!.Scenes.Contains(type.Path),
        };
    }

    private void AddPrelude(IAssemblySymbol engine)
    {
        string[] names = [.. Prelude.Select(name => $"UnityEngine.{name}"), "Covary.Surface", "Covary.Press"];
        foreach (var type in names.Select(engine.GetTypeByMetadataName).OfType<INamedTypeSymbol>())
        {
            var members = type.GetMembers().Where(member => member.DeclaredAccessibility == Accessibility.Public);
            if (shapes.Of(type) == null && shapes.Types.TryAdd(type.Path, type))
            {
                var fields = members.Where(member => member.ValueType != null).Select(member => member.Name);
                shapes.Classes.Add(new(type.Path) { Fields = [.. fields] });
            }
            var functions = members.OfType<IMethodSymbol>()
                .Where(method => method.MethodKind == MethodKind.Ordinary)
                .ToLookup(method => method.IsStatic);
            methods.UnionWith(functions[false].Select(method => method.Name));
            foreach (var method in functions[true].DistinctBy(method => method.Name))
            {
                shapes.Makers.Add(
                    new(method.Path, "function") { Class = type.Path, Implicit = true, Loose = true, Public = true });
            }
        }
    }

    /// <summary>
    /// The namespaces that first-party files use, the most used first, and then the project's packages.
    /// </summary>
    private List<string> Features()
    {
        var own = classes.SelectMany(entry => Outer(entry.Path).Where(_ => entry.Module != "")).ToHashSet();
        var documents = semantics.Documents.Where(document => document.File.Own).ToList();
        var spaces = documents.SelectMany(document => Declarations.Within<UsingDirectiveSyntax>(document.Written))
            .Select(directive => $"{directive.Name}")
            .Where(name => !own.Contains(name) && name.Split('.')[0] is not ("System" or ""));
        var footprints = targets?.Members.Values.Select(member => member.Footprint);
        var engine = footprints?.SelectMany(footprint => footprint.Parts.Keys.Select(Feature).Distinct());
        var packages = layout.Packages.Where(name => !name.StartsWith("com.unity.") || name.StartsWith("com.unity.xr"));
        var ranked = spaces.Concat(engine ?? []).Where(name => name != "").CountBy(name => name)
            .OrderByDescending(pair => pair.Value)
            .ThenBy(pair => pair.Key, StringComparer.Ordinal);
        return [.. ranked.Select(pair => pair.Key), .. packages];
    }

    private static string Feature(string path) => path.Split('.') switch
    {
        ["camera", ..] => "camera",
        ["input", "touches"] => "touch input",
        ["planes"] => "raycasts against planes",
        ["time", ..] => "frame time",
        [.., "position" or "rotation"] => "transforms",
        _ => "",
    };
}
