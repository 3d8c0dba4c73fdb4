using System;
using System.Linq;
using System.Reflection;
using System.Text.Json;
using System.Text.Json.Serialization;

/// <summary>
/// The tests' RPC loop: each input line is [method, arguments...], and each output line is its result.
/// </summary>
static class Program
{
    public static readonly JsonSerializerOptions Json =
        new() { IncludeFields = true, Converters = { new JsonStringEnumConverter() } };

    static void Main()
    {
        Type[] types =
        {
            typeof(Game), typeof(Snapshot), typeof(CoreChecks), typeof(EditorChecks), typeof(InGameChecks),
            typeof(Fuzz),
        };
        while (Console.ReadLine() is string line)
        {
            JsonElement[] request = JsonSerializer.Deserialize<JsonElement[]>(line);
            MethodInfo method =
                types.Select(type => type.GetMethod(request[0].GetString())).First(found => found != null);
            object[] arguments =
                method.GetParameters().Select((p, i) => request[i + 1].Deserialize(p.ParameterType, Json)).ToArray();
            try { Console.WriteLine(JsonSerializer.Serialize(new { result = method.Invoke(null, arguments) }, Json)); }
            catch (TargetInvocationException error)
            {
                Console.WriteLine(JsonSerializer.Serialize(new { error = error.GetBaseException().ToString() }));
            }
        }
    }
}
