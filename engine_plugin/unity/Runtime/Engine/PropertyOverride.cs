using System;
using System.Collections.Generic;

namespace Roomlight
{
    /// <summary>
    /// Holds one engine property at a value. A value that the game writes meanwhile, as a tween does, is replaced
    /// before it is rendered, and is the one that <see cref="Restore"/> leaves.
    /// </summary>
    sealed class PropertyOverride<T>
    {
        readonly Func<T> getValue;
        readonly Action<T> setValue;
        T original, applied;

        public PropertyOverride(Func<T> getValue, Action<T> setValue)
        {
            (this.getValue, this.setValue) = (getValue, setValue);
            original = applied = getValue();
        }

        /// <summary>The value that the game last gave the property.</summary>
        public T GetOriginal()
        {
            T current = getValue();
            return EqualityComparer<T>.Default.Equals(current, applied) ? original : current;
        }

        /// <summary>Call on every frame.</summary>
        public void Apply(T value)
        {
            (original, applied) = (GetOriginal(), value);
            if (!EqualityComparer<T>.Default.Equals(getValue(), value)) setValue(value);
        }

        public void Restore() => Apply(GetOriginal());
    }
}
