"""A product's links on its platform: the merchant's stay first, and ours are replaced."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

Links = Mapping[str, Sequence[str]]  # each product's partners
Own = Mapping[str, Collection[str]]  # the links that goeswith wrote, by any of the products' keys


@dataclass(frozen=True)
class Product:
    id: str  # the platform's, or else the name
    name: str  # the catalogue's `group`: a handle, a SKU or `id:N`
    links: tuple[str, ...] = ()  # by id or by name
    digest: str | None = None  # lets Shopify refuse a write if the links have changed since
    writable: bool = True

    @property
    def keys(self) -> set[str]:
        """Files know products by name, which can change, and APIs by id."""
        return {self.id, self.name}


@dataclass(frozen=True)
class Rewrite:
    product: Product
    links: tuple[Product, ...]
    own: frozenset[str]  # the keys of those links that are ours


@dataclass(frozen=True)
class Linked:
    """A shop's products with the links that they have now."""

    products: Sequence[Product]
    own: Own

    @cached_property
    def by_key(self) -> dict[str, Product]:
        return {p.name: p for p in self.products} | {p.id: p for p in self.products}

    def existing(self, keys: Iterable[str]) -> list[Product]:
        return list(dict.fromkeys(self.by_key[key] for key in keys if key in self.by_key))

    def own_keys(self, product: Product) -> set[str]:
        return {link for key in product.keys for link in self.own.get(key, ())}

    def plan(
        self, partners: Links, k: int, *, replace: bool
    ) -> tuple[list[Rewrite], list[Rewrite]]:
        """Up to k links for each product, or the merchant's if those are more.

        Gives the products that need a write, and those in which only whose the links are changes.
        """
        changed, relabelled = [], []
        for product in (product for product in self.products if product.writable):
            current, own = self.existing(product.links), self.own_keys(product)
            wanted = self.existing(partners.get(product.name, ()))
            kept = [] if replace and wanted else [p for p in current if not p.keys & own]
            links = list(dict.fromkeys(kept + wanted))[: max(k, len(kept))]
            rewrite = Rewrite(product, tuple(links), keys_of(links[len(kept) :]))
            dead = any(key not in self.by_key for key in product.links)
            if dead or set(links) != set(current):  # another order alone is not worth a write
                changed.append(rewrite)
            elif rewrite.own != own:
                relabelled.append(rewrite)
        return changed, relabelled


def keys_of(products: Iterable[Product]) -> frozenset[str]:
    return frozenset(key for product in products for key in product.keys)
