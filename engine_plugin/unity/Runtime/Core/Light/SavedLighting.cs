using System;
using System.Buffers.Binary;
using System.IO;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>
    /// The file format: "RLIT", the version, the payload's length, and a Lighting with its panoramas.
    /// </summary>
    static class SavedLighting
    {
        public const int FormatVersion = 1;
        const int Magic = 'R' | 'L' << 8 | 'I' << 16 | 'T' << 24, HeaderBytes = 12;

        public static byte[] Save(Lighting lighting, Panoramas panoramas)
        {
            var file = new ByteBuffer();
            file.Extend(HeaderBytes);
            lighting.Write(new ProtoWriter(file));
            // Concatenated protobuf messages are merged when parsed.
            if (panoramas != null)
                new Lighting
                {
                    Panorama = panoramas.Whole, RemainderPanorama = panoramas.Remainder,
                    HasPanorama = true, HasRemainderPanorama = true,
                }.Write(new ProtoWriter(file));
            BinaryPrimitives.WriteInt32LittleEndian(file.Span, Magic);
            BinaryPrimitives.WriteInt32LittleEndian(file.Span.Slice(4), FormatVersion);
            BinaryPrimitives.WriteInt32LittleEndian(file.Span.Slice(8), file.Length - HeaderBytes);
            return file.Span.ToArray();
        }

        /// <summary>The panoramas are null when none were saved. Throws <see cref="InvalidDataException"/>.</summary>
        public static (Lighting, Panoramas) Load(ReadOnlySpan<byte> file)
        {
            if (file.Length < HeaderBytes || BinaryPrimitives.ReadInt32LittleEndian(file) != Magic)
                throw new InvalidDataException("It is not a saved lighting.");
            int version = BinaryPrimitives.ReadInt32LittleEndian(file.Slice(4));
            if (version != FormatVersion)
                throw new InvalidDataException(
                    $"It has format {version}, and this package reads {FormatVersion}. Update the package.");
            if (BinaryPrimitives.ReadInt32LittleEndian(file.Slice(8)) != file.Length - HeaderBytes)
                throw new InvalidDataException("It is truncated or corrupt.");
            var (lighting, panoramas) = (new Lighting(), new Panoramas());
            ProtoReader.Parse(file.Slice(HeaderBytes), lighting);
            Validation.Check(lighting);
            return (lighting, panoramas.TryTakeFrom(lighting) ? panoramas : null);
        }
    }
}
