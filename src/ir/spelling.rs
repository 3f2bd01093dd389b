//! Enums whose variants are words of LLVM's syntax.

/// Defines an enum from `Variant "word"` pairs, so that reading and printing cannot disagree.
macro_rules! spelled {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)*
        }

        impl $name {
            /// Every variant, at the index of its number.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// LLVM's word for it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            pub fn named(word: &[u8]) -> Option<Self> {
                Self::ALL.iter().copied().find(|known| known.name().as_bytes() == word)
            }
        }
    };
}

pub(super) use spelled;
