using System.IO;
using System.Text;
using System.Text.RegularExpressions;

namespace Covary.Host;

/// <summary>A script's object or an instance of a prefab; or else a game object or a transform.</summary>
/// <param name="Id">Its number within its file.</param>
/// <param name="Script">The guid of its script, if it is a script's object.</param>
internal sealed record AssetObject(long Id, string? Script, IReadOnlyDictionary<string, object> Fields);

/// <summary>Streams a scene, a prefab or an asset.</summary>
internal static class AssetFile
{
    const string Signature = "%YAML";
    const string ScriptClass = "114";
    const int LongestObject = 8 << 20;

    static readonly Regex Scripts = new(@"^--- !u!(114|1001) &(-?[0-9]+)\s*$");
    static readonly Regex Bodies = new(@"^--- !u!(1|4|224) &(-?[0-9]+)\s*$");
    static readonly Regex ScriptLine = new(@"^  m_Script: \{.*guid: (\w+)");

    /// <summary>Nothing if the file is binary or cannot be read.</summary>
    /// <param name="wanted">Whether to parse an object of the script that has a guid.</param>
    public static void Read(string path, Func<string, bool> wanted, Action<AssetObject> found) =>
        Read(path, Scripts, wanted, found);

    /// <summary>The same for its game objects and transforms.</summary>
    public static void ReadBodies(string path, Action<AssetObject> found) => Read(path, Bodies, _ => false, found);

    static void Read(string path, Regex kinds, Func<string, bool> wanted, Action<AssetObject> found)
    {
        try
        {
            using var reader = new StreamReader(path, Encoding.UTF8, true, 1 << 16);
            Span<char> start = stackalloc char[Signature.Length];
            if (start[..reader.ReadBlock(start)] is Signature)
                Read(reader, kinds, wanted, found);
        }
        catch (Exception error) when (ProjectFiles.IsReadFailure(error))
        {
            // The defaults in the source stand in for what is lost.
        }
    }

    static void Read(StreamReader reader, Regex kinds, Func<string, bool> wanted, Action<AssetObject> found)
    {
        var body = new StringBuilder();
        for (string? line = reader.ReadLine(); line is not null;)
        {
            // The header of a stripped object, which only stands for one in a prefab, does not match.
            var header = EndsObject(line) ? kinds.Match(line) : Match.Empty;
            bool isScript = header.Groups[1].ValueSpan is ScriptClass;
            bool keep = long.TryParse(header.Groups[2].ValueSpan, out long id);
            string? script = null;
            body.Clear();
            for (line = reader.ReadLine(); !EndsObject(line); line = reader.ReadLine())
            {
                if (keep && isScript && script is null && ScriptLine.Match(line!) is { Success: true } reference)
                    keep = wanted(script = reference.Groups[1].Value);
                keep &= body.Length + line!.Length <= LongestObject;
                if (keep)
                    body.Append(line).Append('\n');
            }
            if (keep && isScript == script is not null &&
                UnityYaml.Parse(body.ToString()).Values.FirstOrDefault() is Dictionary<string, object> fields)
            {
                found(new(id, script, fields));
            }
        }
    }

    static bool EndsObject(string? line) => line is null || line.StartsWith("--- ", StringComparison.Ordinal);
}
