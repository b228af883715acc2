// Tests hand-written CopyFrom methods, for code that still snapshots classes itself.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>Marks a field or an auto-property that <c>CopyFrom</c> leaves out on purpose.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class NotCopiedAttribute : Attribute
    {
    }

    /// <summary>
    /// Finds every type with a <c>CopyFrom</c>, fills one with random values, copies it over another
    /// that differs in every field, and names what was lost. Private fields of base classes count.
    /// </summary>
    public sealed class CopyCheck
    {
        // Each has other values, so that two fields that are mixed up cannot agree in all.
        private const int Rounds = 8;

        private readonly SortedSet<string> lost = new(StringComparer.Ordinal), shared = new(StringComparer.Ordinal);
        private readonly SortedSet<string> threw = new(StringComparer.Ordinal), skipped = new(StringComparer.Ordinal);
        private readonly List<Type> checkedTypes = new();

        private CopyCheck()
        {
        }

        /// <summary>The types that were checked.</summary>
        public IReadOnlyList<Type> Types => checkedTypes;

        /// <summary>The fields that a copy lacks, like <c>Tank.turret.angle</c> or <c>Army.units[].health</c>.</summary>
        public IReadOnlyCollection<string> Lost => lost;

        /// <summary>The collections and copyable objects that a copy shares with its source.</summary>
        public IReadOnlyCollection<string> Shared => shared;

        /// <summary>The types whose constructor or <c>CopyFrom</c> threw, each with the exception.</summary>
        public IReadOnlyCollection<string> Threw => threw;

        /// <summary>What could not be filled, and so was not checked: delegates, open generics, the runtime's classes.</summary>
        public IReadOnlyCollection<string> Skipped => skipped;

        /// <summary>Checks every type in an assembly that has, or inherits, a <c>CopyFrom</c>.</summary>
        public static CopyCheck Run(Assembly assembly) => Run(assembly.GetTypes());

        /// <summary>Checks those of some types that have, or inherit, a <c>CopyFrom</c>.</summary>
        public static CopyCheck Run(params Type[] types)
        {
            var check = new CopyCheck();
            foreach (Type type in types.Where(type => !type.IsAbstract))
            {
                if (CopyFromOf(type) is MethodInfo copyFrom)
                {
                    check.Check(type, copyFrom);
                }
            }
            return check;
        }

        /// <summary>Throws, with a line for each, if any field is lost or shared, or if any copy threw.</summary>
        public void AssertComplete()
        {
            string[] faults = lost.Select(path => $"{path} is not copied")
                .Concat(shared.Select(path => $"{path} is shared with the source"))
                .Concat(threw).ToArray();
            if (faults.Length > 0)
            {
                throw new TickloomException(ErrorCode.Mismatch, string.Join("\n", faults));
            }
        }

        // Of several overloads, the one that takes the type most nearly.
        private static MethodInfo? CopyFromOf(Type type)
        {
            static Type Argument(MethodInfo method)
            {
                Type argument = method.GetParameters()[0].ParameterType;
                return argument.IsByRef ? argument.GetElementType() : argument;
            }
            return Sample.Ancestry(type).SelectMany(owner => owner.GetMethods(Sample.Declared))
                .Where(method => method.Name.Split('.')[^1] == "CopyFrom" && !method.IsGenericMethod)
                .Where(method => method.GetParameters().Length == 1 && Argument(method).IsAssignableFrom(type))
                .OrderByDescending(method => Sample.Ancestry(Argument(method)).Count())
                .FirstOrDefault();
        }

        private void Check(Type type, MethodInfo copyFrom)
        {
            if (type.ContainsGenericParameters)
            {
                skipped.Add(type.Name);
                return;
            }
            checkedTypes.Add(type);
            for (int round = 0; round < Rounds; round++)
            {
                // A number may be a count or an index, which only a small one keeps in bounds.
                if (TryCopy(type, copyFrom, round, small: false) != null
                    && TryCopy(type, copyFrom, round, small: true) is Exception exception)
                {
                    threw.Add($"{type.Name} threw {exception.GetType().Name}: {exception.Message}");
                    return;
                }
            }
        }

        private Exception? TryCopy(Type type, MethodInfo copyFrom, int round, bool small)
        {
            object Make(int side) => new Sample(type, round, side, small, skipped).Make();
            try
            {
                // The twin stands for the source, in case CopyFrom writes the wrong way round.
                object twin = Make(0), source = Make(0), copy = Make(1);
                copyFrom.Invoke(copy, new[] { source });
                Compare(twin, source, copy, type.Name, 0);
                return null;
            }
            catch (TargetInvocationException exception)
            {
                return exception.InnerException;
            }
        }

        private void Compare(object? twin, object? source, object? copy, string path, int depth)
        {
            if (twin == null || skipped.Contains(path) || depth > Sample.MaxDepth)
            {
                return;
            }
            Type type = twin.GetType();
            if (copy?.GetType() != type || (Sample.IsLeaf(type) && !twin.Equals(copy)))
            {
                lost.Add(path);
            }
            else if (Sample.IsLeaf(type))
            {
                return;
            }
            else if (!type.IsValueType && ReferenceEquals(source, copy) && (Sample.IsCollection(type) || CopyFromOf(type) != null))
            {
                shared.Add(path);
            }
            else if (Sample.IsCollection(type))
            {
                object?[] twins = ItemsOf(twin), sources = ItemsOf(source), copies = ItemsOf(copy);
                if (twins.Length != copies.Length)
                {
                    lost.Add(path);
                    return;
                }
                for (int index = 0; index < twins.Length; index++)
                {
                    Compare(twins[index], sources.ElementAtOrDefault(index), copies[index], path + "[]", depth + 1);
                }
            }
            else
            {
                foreach (FieldInfo field in Sample.FieldsOf(type))
                {
                    object? inSource = type.IsInstanceOfType(source) ? field.GetValue(source) : null;
                    Compare(field.GetValue(twin), inSource, field.GetValue(copy), $"{path}.{Description.NameOf(field)}", depth + 1);
                }
            }
        }

        private static object?[] ItemsOf(object? collection) =>
            (collection as IEnumerable)?.Cast<object?>().ToArray() ?? Array.Empty<object?>();
    }
}
