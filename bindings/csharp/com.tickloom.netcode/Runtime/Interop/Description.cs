// Describes a struct to the native library, by reflection alone, so that it works ahead of time too.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Tickloom.Interop
{
    /// <summary>Every number in a struct, with nested fields under names like <c>Position.X</c>.</summary>
    internal sealed unsafe class Description
    {
        private const uint StructKind = Native.TICKLOOM_KIND_STRUCT, PaddingKind = Native.TICKLOOM_KIND_PADDING;
        // No alignment explains a gap of this size.
        private const int UnexplainedGap = 16;

        // Each marker has no zero byte, so that setting a field to it shows where the field begins.
        private static readonly Dictionary<Type, (uint Kind, int Size, object Marker)> Numbers = new()
        {
            [typeof(bool)] = (2, 1, true),
            [typeof(byte)] = (3, 1, byte.MaxValue),
            [typeof(ushort)] = (4, 2, ushort.MaxValue),
            [typeof(char)] = (4, 2, char.MaxValue),
            [typeof(uint)] = (5, 4, uint.MaxValue),
            [typeof(ulong)] = (6, 8, ulong.MaxValue),
            [typeof(sbyte)] = (7, 1, (sbyte)-1),
            [typeof(short)] = (8, 2, (short)-1),
            [typeof(int)] = (9, 4, -1),
            [typeof(long)] = (10, 8, -1L),
            [typeof(float)] = (11, 4, float.MaxValue),
            [typeof(double)] = (12, 8, double.MaxValue),
            [typeof(Fixed)] = (13, 8, Fixed.FromRaw(-1)),
        };

        private readonly List<Leaf> leaves = new List<Leaf>();

        private Description(Type type) => Type = type;

        public Type Type { get; }

        public int Size { get; private set; }

        /// <summary>The first field that is a float or a double, like <c>Ship.Position.X</c>.</summary>
        public string? FirstFloat => leaves
            .Where(leaf => leaf.Kind is Native.TICKLOOM_KIND_F32 or Native.TICKLOOM_KIND_F64)
            .Select(leaf => $"{Type.Name}.{leaf.Path}".TrimEnd('.')).FirstOrDefault();

        public static Description Of<T>() where T : struct
        {
            var description = new Description(typeof(T));
            description.Walk(typeof(T), "", 0, marked => marked);

            // Marshal.OffsetOf tells of the marshalled layout, in which a bool has four bytes.
            var cell = new T[1];
            Span<byte> bytes = MemoryMarshal.AsBytes(cell.AsSpan());
            description.Size = bytes.Length;
            foreach (Leaf leaf in description.leaves)
            {
                cell[0] = (T)leaf.Marked;
                while (bytes[leaf.Offset] == 0)
                {
                    leaf.Offset++;
                }
            }
            description.AddPadding();
            return description;
        }

        /// <summary>The name that a field has in the source, where it backs a property.</summary>
        public static string NameOf(FieldInfo field) =>
            field.Name.StartsWith('<') ? field.Name[1..field.Name.IndexOf('>')] : field.Name;

        /// <param name="type">The type of the field at <paramref name="path"/>.</param>
        /// <param name="path">The way to it from the root.</param>
        /// <param name="count">The length of the buffer that it is the first item of, or 0.</param>
        /// <param name="wrap">Makes a root of zeros in which only this field has a value.</param>
        private void Walk(Type type, string path, int count, Func<object, object> wrap)
        {
            if (Numbers.TryGetValue(type.IsEnum ? Enum.GetUnderlyingType(type) : type, out var number))
            {
                object marker = type.IsEnum ? Enum.ToObject(type, number.Marker) : number.Marker;
                leaves.Add(new Leaf(path, number.Kind, number.Size * Math.Max(count, 1), count, wrap(marker)));
                return;
            }
            int inlineLength = InlineArrayLength(type);
            CheckIsFlat(type, path, count > 0 && inlineLength == 0 && !IsFixedBuffer(type));
            foreach (FieldInfo field in type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic))
            {
                bool isItem = inlineLength > 0 || IsFixedBuffer(type);
                int length = field.GetCustomAttribute<FixedBufferAttribute>()?.Length ?? 0;
                if (isItem && (length > 0 || (inlineLength > 0 && count > 0)))
                {
                    throw Refuse(path, "is an array of arrays; make it one array");
                }
                string inner = isItem ? path : $"{path}.{NameOf(field)}".TrimStart('.');
                Walk(field.FieldType, inner, isItem ? Math.Max(count, inlineLength) : length, value =>
                {
                    object owner = RuntimeHelpers.GetUninitializedObject(type);
                    field.SetValue(owner, value);
                    return wrap(owner);
                });
            }
        }

        private void CheckIsFlat(Type type, string path, bool isArrayItem)
        {
            string? problem =
                type.IsPointer || type == typeof(IntPtr) || type == typeof(UIntPtr)
                    ? "is a pointer or a native integer, which differs between machines; use an index"
                : !type.IsValueType
                    ? $"is a reference ({type.Name}), which no snapshot can copy; use an index, a fixed buffer or an array part"
                : Nullable.GetUnderlyingType(type) != null
                    ? "is a Nullable; use a bool beside the value"
                : type.IsAutoLayout
                    ? $"is a {type.Name}, whose fields each runtime orders as it likes; use a struct of your own"
                : isArrayItem
                    ? "is an inline array of structs; use an array part"
                : null;
            if (problem != null)
            {
                throw Refuse(path, problem);
            }
        }

        private static bool IsFixedBuffer(Type type) => type.IsDefined(typeof(UnsafeValueTypeAttribute), false);

        // By name, because netstandard2.1 lacks the attribute.
        private static int InlineArrayLength(Type type) => type.CustomAttributes
            .Where(attribute => attribute.AttributeType.Name == "InlineArrayAttribute")
            .Sum(attribute => (int)attribute.ConstructorArguments[0].Value);

        // Reflection promises no order, but the memory is in the order of the source.
        private void AddPadding()
        {
            Leaf[] fields = leaves.OrderBy(leaf => leaf.Offset).ToArray();
            leaves.Clear();
            int covered = 0;
            foreach (Leaf? field in fields.Append(null))
            {
                int gap = (field?.Offset ?? Size) - covered;
                if (gap < 0)
                {
                    throw Refuse(field!.Path, $"overlaps `{leaves[^1].Path}`");
                }
                if (gap >= UnexplainedGap)
                {
                    throw Refuse("", $"has no field for {gap} of its bytes, so they would never be hashed");
                }
                if (gap > 0)
                {
                    leaves.Add(new Leaf("", PaddingKind, gap, 0, 0) { Offset = covered });
                }
                if (field != null)
                {
                    leaves.Add(field);
                    covered = field.Offset + field.Size;
                }
            }
        }

        private TickloomException Refuse(string path, string problem) =>
            new TickloomException(ErrorCode.Description, $"`{$"{Type.Name}.{path}".TrimEnd('.')}` {problem}");

        /// <summary>A bare number is described as itself, so that diffs give it no field's name.</summary>
        public uint Kind => leaves.Count == 1 && leaves[0].Path.Length == 0 && leaves[0].Count == 0
            && leaves[0].Kind != PaddingKind ? leaves[0].Kind : StructKind;

        public NativeType* ToNative(Allocations memory)
        {
            NativeField[] fields = leaves.Select(leaf => new NativeField
            {
                StructSize = sizeof(NativeField),
                Kind = leaf.Kind,
                Name = memory.Text(leaf.Path),
                Offset = (nuint)leaf.Offset,
                Size = (nuint)leaf.Size,
                Count = (nuint)leaf.Count,
            }).ToArray();
            return memory.Value(new NativeType
            {
                StructSize = sizeof(NativeType),
                Name = memory.Text(Type.Name),
                Size = (nuint)Size,
                Fields = memory.Array<NativeField>(fields),
                FieldCount = (nuint)fields.Length,
            });
        }

        private sealed class Leaf
        {
            public readonly string Path;
            public readonly uint Kind;
            public readonly int Size, Count;
            public readonly object Marked;
            public int Offset;

            public Leaf(string path, uint kind, int size, int count, object marked) =>
                (Path, Kind, Size, Count, Marked) = (path, kind, size, count, marked);
        }
    }
}
