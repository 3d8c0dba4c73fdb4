namespace Roomlight.Wire
{
    public interface IMessage
    {
        void Clear();

        /// <summary>Throws only <see cref="System.IO.InvalidDataException"/> on malformed input.</summary>
        void Merge(ProtoReader reader);

        void Write(ProtoWriter writer);
    }
}
