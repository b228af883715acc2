// Fills an object with random values, for the copy check.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>
    /// A value follows from its place and the round, so two samples of one side are equal, and those
    /// of sides 0 and 1 differ everywhere. Only new objects are written to, never ones that a
    /// constructor has found elsewhere.
    /// </summary>
    internal sealed class Sample
    {
        public const BindingFlags Declared =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        /// <summary>How many fields and items deep a sample goes.</summary>
        public const int MaxDepth = 8;

        private const int ArrayLength = 3;
        private static readonly string[] Adders = { "Add", "AddLast", "Enqueue", "Push" };

        private readonly Type root;
        private readonly int round, side;
        private readonly bool small;
        private readonly ISet<string> skipped;
        private readonly List<Type> enclosing = new();

        public Sample(Type root, int round, int side, bool small, ISet<string> skipped) =>
            (this.root, this.round, this.side, this.small, this.skipped) = (root, round, side, small, skipped);

        public static IEnumerable<Type> Ancestry(Type? type)
        {
            for (; type != null; type = type.BaseType)
            {
                yield return type;
            }
        }

        public static bool IsLeaf(Type type) =>
            type.IsPrimitive || type.IsEnum || type == typeof(string) || type == typeof(decimal);

        public static bool IsCollection(Type type) =>
            type.IsArray || (IsRuntimeClass(type) && !IsLeaf(type) && typeof(IEnumerable).IsAssignableFrom(type));

        /// <summary>The fields that a copy must carry over. A class's readonly values never change.</summary>
        public static IEnumerable<FieldInfo> FieldsOf(Type type) => Ancestry(type)
            .Where(owner => !IsRuntimeClass(owner))
            .SelectMany(owner => owner.GetFields(Declared))
            .Where(field => !field.IsDefined(typeof(NotCopiedAttribute))
                && field.DeclaringType.GetProperty(Description.NameOf(field), Declared)?.IsDefined(typeof(NotCopiedAttribute)) != true)
            .Where(field => type.IsValueType || !field.IsInitOnly || !(field.FieldType.IsValueType || IsLeaf(field.FieldType)));

        public object Make() => Make(root, null, root.Name, 0, 0)!;

        private static bool IsRuntimeClass(Type type) =>
            !type.IsValueType && type.Namespace?.Split('.')[0] is "System" or "UnityEngine";

        // `made` is what the owner's constructor put here, whose type and length are kept.
        // `salt` tells the items of a collection apart, which share a path.
        private object? Make(Type type, object? made, string path, int salt, int depth)
        {
            type = made?.GetType() ?? Nullable.GetUnderlyingType(type) ?? Concrete(type);
            bool isEndless = enclosing.Count(outer => outer == type) > 1 || depth > MaxDepth;
            bool isOpaque = type.IsAbstract || type.IsPointer || type == typeof(IntPtr) || type == typeof(UIntPtr)
                || typeof(Delegate).IsAssignableFrom(type) || (IsRuntimeClass(type) && !IsLeaf(type) && !IsCollection(type));
            if (isEndless || isOpaque)
            {
                skipped.Add(path);
                return made;
            }
            if (IsLeaf(type))
            {
                return Leaf(type, Draw(path, salt));
            }
            enclosing.Add(type);
            object? value = type.IsArray ? MakeArray(type, (Array?)made, path, salt, depth)
                : IsCollection(type) ? MakeCollection(type, made, path, salt, depth)
                : MakeObject(type, path, salt, depth);
            enclosing.RemoveAt(enclosing.Count - 1);
            return value;
        }

        private Type Concrete(Type type)
        {
            Type[] arguments = type.GetGenericArguments();
            IEnumerable<Type> candidates = !type.IsAbstract ? Type.EmptyTypes
                : IsCollection(type) && arguments.Length == 1 ? new[] { typeof(List<>).MakeGenericType(arguments) }
                : IsCollection(type) && arguments.Length == 2 ? new[] { typeof(Dictionary<,>).MakeGenericType(arguments) }
                : root.Assembly.GetTypes().Where(it => !it.IsAbstract && !it.ContainsGenericParameters);
            Type[] fitting = candidates.Where(type.IsAssignableFrom).ToArray();
            return fitting.Length == 0 ? type : fitting[round % fitting.Length];
        }

        private int Draw(string path, int salt)
        {
            uint hash = (uint)(salt * 64 + round);
            foreach (char character in path)
            {
                hash = (hash ^ character) * 0x9E3779B1;
                hash ^= hash >> 15;
            }
            return (int)(hash >> 2) + side;
        }

        private object Leaf(Type type, int draw)
        {
            Array? names = type.IsEnum ? Enum.GetValues(type) : null;
            int number = small ? 2 + draw % 2 : 4 + draw % 120;
            return names != null ? (names.Length > 1 ? names.GetValue(draw % names.Length) : Enum.ToObject(type, number))
                : type == typeof(bool) ? draw % 2 == 0
                : Convert.ChangeType(number, type, CultureInfo.InvariantCulture);
        }

        private object MakeObject(Type type, string path, int salt, int depth)
        {
            object value = type.GetConstructor(Declared, null, Type.EmptyTypes, null)?.Invoke(null)
                ?? RuntimeHelpers.GetUninitializedObject(type);
            foreach (FieldInfo field in FieldsOf(type))
            {
                string inner = $"{path}.{Description.NameOf(field)}";
                field.SetValue(value, Make(field.FieldType, field.GetValue(value), inner, salt, depth + 1));
            }
            return value;
        }

        private Array MakeArray(Type type, Array? made, string path, int salt, int depth)
        {
            int[] lengths = Enumerable.Range(0, type.GetArrayRank())
                .Select(rank => made?.Length > 0 ? made.GetLength(rank) : ArrayLength).ToArray();
            var array = Array.CreateInstance(type.GetElementType(), lengths);
            var place = new int[lengths.Length];
            for (int index = 0; index < array.Length; index++)
            {
                for (int rank = 0, rest = index; rank < lengths.Length; rest /= lengths[rank++])
                {
                    place[rank] = rest % lengths[rank];
                }
                object? item = made?.Length > 0 ? made.GetValue(place) : null;
                array.SetValue(Make(type.GetElementType(), item, path + "[]", salt * 31 + index, depth + 1), place);
            }
            return array;
        }

        private object? MakeCollection(Type type, object? made, string path, int salt, int depth)
        {
            Type[] arguments = type.GetGenericArguments();
            MethodInfo? add = Adders.Select(name => type.GetMethod(name, arguments)).FirstOrDefault(method => method != null);
            if (add == null || arguments.Length == 0 || type.GetConstructor(Type.EmptyTypes) == null)
            {
                skipped.Add(path);
                return made;
            }
            // The sides take turns to be longer, so that a copy must both grow and shrink.
            object collection = Activator.CreateInstance(type);
            for (int index = 0; index < 2 + (round + side) % 2; index++)
            {
                string[] paths = arguments.Length == 1 ? new[] { "[]" } : new[] { "[].key", "[].value" };
                object?[] items = arguments.Zip(paths, (item, name) => Make(item, null, path + name, salt * 31 + index, depth + 1)).ToArray();
                if (items[0] != null && (collection as IDictionary)?.Contains(items[0]) != true)
                {
                    add.Invoke(collection, items);
                }
            }
            return collection;
        }
    }
}
