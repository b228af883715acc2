// Runs every public method of every class whose name ends in Tests. It needs no package.
// Given a relay's URL, it plays a match there instead.

using System;
using System.Linq;
using System.Reflection;

namespace Tickloom.Tests;

internal static class Runner
{
    private static int Main(string[] arguments)
    {
        if (arguments.Length == 1)
        {
            return OrbitMatch.Play(arguments[0]);
        }
        MethodInfo[] tests = typeof(Runner).Assembly.GetTypes()
            .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static)).ToArray();
        int passed = tests.Count(Passes);
        Console.WriteLine($"{passed} of {tests.Length} tests passed");
        return passed == tests.Length && passed > 0 ? 0 : 1;
    }

    private static bool Passes(MethodInfo test)
    {
        try
        {
            test.Invoke(null, null);
            return true;
        }
        catch (TargetInvocationException failure)
        {
            Console.WriteLine($"{test.Name} failed: {failure.InnerException}");
            return false;
        }
    }
}

internal static class Assert
{
    public static void Equal<T>(T expected, T found)
    {
        if (!Equals(expected, found))
        {
            throw new InvalidOperationException($"expected {expected}, found {found}");
        }
    }

    public static T Throws<T>(string words, Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T exception) when (exception.Message.Contains(words, StringComparison.Ordinal))
        {
            return exception;
        }
        throw new InvalidOperationException($"expected a {typeof(T).Name} that says \"{words}\"");
    }
}
