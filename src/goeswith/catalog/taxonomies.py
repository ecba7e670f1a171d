"""The ids of Google's and Shopify's product taxonomies, as paths in the vocabulary's words."""

import re

UNWORN = "Hardware"  # stands for every branch under which nothing is worn
# Google's taxonomy of 2021-09-21. An id that is not here lies outside clothes, shoes and bags.
GOOGLE = {
    "": "166 1604 5388 2306 7235 5949 206 3414 3598 3888 3191 3439 3683 3724 3958 4003 3253 5564 "
    "3379 3852 5483 6227",
    "Activewear": "5322 5697 499979 5460 5517 5555",
    "Tops": "212",
    "Activewear > Tops": "3455",
    "Trousers": "204 3951 5552 7003 5506 5514 5674 7281 7236",
    "Bottoms": "5909 5484",
    "Shorts": "207 3188 5378 5379",
    "Leggings": "3729 3128",
    "Skirts": "1581 6229 6228 2331 5344",
    "Dresses": "2271 6031 8149 8248 5441 5330 5329",
    "Kaftans": "5343 5684 5683 5682 5681 5680 5679 5676",
    "Jumpsuits": "5182 5250 7132 6087 5878",
    "Bodysuits": "5490",
    "Suits": "1594 5183 1516 1580 7313 3066 5463 5462",
    "Outerwear": "203 5673",
    "Coats & Jackets": "5598 5677 2292",
    "Jackets": "6006 5678 2396",
    "Vests": "1831 5461",
    "Sleepwear & Loungewear": "208",
    "Loungewear": "5713",
    "Nightgowns": "5513",
    "Pajamas": "2580",
    "Dressing gowns": "2302",
    "Swimwear": "211",
    "Underwear & Socks": "213",
    "Underwear": "2562 1578 5688",
    "Lingerie": "1772",
    "Lingerie > Accessories": "2563 2160 1675",
    "Bras": "214",
    "Undershirts": "2745",
    "Boxers": "5327",
    "Long johns": "1807",
    "Underwear slips": "5834 2963",
    "Socks": "209 5685 5941",
    "Hosiery": "215",
    "Baby": "182 5549",
    "Baby > Tops": "5410",
    "Baby > Bottoms": "5408",
    "Baby > Dresses": "5424",
    "Baby > Jumpsuits": "5411",
    "Baby > Suits": "5622",
    "Baby > Outerwear": "5425",
    "Baby > Sleepwear": "5412",
    "Baby > Swimwear": "5409",
    "Baby > Underwear": "5621",
    "Baby > Socks": "5423",
    "Baby > Accessories": "5422 5623 5624 5625 5626",
    "Shoes": "187",
    "Bags": "3032 101 103 104 106",
    "Bags & Wallets": "6551 5181",
    "Backpacks": "100",
    "Totes": "5608",
    "Wallets": "2668 6169 6170",
    "Accessories": "167 5942 3913 5443 5446 6985 6984 5114 7133 5207 6268 502987 4179 499972 5390 "
    "5686 5687 1893",
    "Hair accessories": "171 8451 2477 1948 6183 502988 543646 543645 543644 5915 1662 1483 5914",
    "Hats": "173 2020 7054 1922 5939 7237",
    "Beanies": "1786 6238",
    "Scarves": "177 543673 543674 168 543586 543587 7230",
    "Belts": "169 179",
    "Gloves": "170",
    "Ties": "176 180 193",
    "Sunglasses": "178",
    "Jewelry": "188 189 190 197 192 6463",
    "Bracelets": "191",
    "Earrings": "194",
    "Necklaces": "196",
    "Rings": "200",
    "Watches": "201",
}
# Shopify's ids spell out their ancestors, so the longest of these that opens an id decides.
SHOPIFY = {
    "": "aa na bu",
    UNWORN: "aa-3 aa-4 aa-7 aa-1-6-2 aa-2-14-11 aa-2-14-12 lb ap ae bt bi co el fb fr gc ha hb hg "
    "ma me os pa rc se sg so tg vp",
    "Activewear": "aa-1-1",
    "Tops": "aa-1-13 aa-1-1-2 aa-1-7-8",
    "Blouses": "aa-1-13-1",
    "Cardigans": "aa-1-13-3",
    "Shirts": "aa-1-13-5 aa-1-13-7",
    "Polos": "aa-1-13-6",
    "T-shirts": "aa-1-13-8",
    "Tank tops": "aa-1-13-9",
    "Sweaters": "aa-1-13-12",
    "Sweatshirts": "aa-1-13-13 aa-1-13-14 aa-1-1-7",
    "Trousers": "aa-1-12 aa-1-1-1 aa-1-7-4 aa-1-10-1 aa-1-10-3 aa-1-10-5",
    "Jeans": "aa-1-12-4",
    "Leggings": "aa-1-12-5 aa-1-12-8",
    "Shorts": "aa-1-14 aa-1-1-1-3",
    "Skirts": "aa-1-15 aa-1-16 aa-1-7-5",
    "Dresses": "aa-1-4 aa-1-22 aa-1-7-2 aa-1-23-2",
    "Jumpsuits": "aa-1-9 aa-1-7-3",
    "Suits": "aa-1-11 aa-1-19",
    "Outerwear": "aa-1-10",
    "Coats & Jackets": "aa-1-10-2 aa-1-1-8",
    "Vests": "aa-1-10-6",
    "Sleepwear & Loungewear": "aa-1-17 aa-1-7-6",
    "Loungewear": "aa-1-17-2",
    "Nightgowns": "aa-1-17-3",
    "Pajamas": "aa-1-17-4 aa-1-17-6",
    "Dressing gowns": "aa-1-17-5",
    "Swimwear": "aa-1-20 aa-1-7-7",
    "Swim shorts": "aa-1-20-2 aa-1-20-3 aa-1-20-4",
    "Swimsuits": "aa-1-20-5 aa-1-20-17 aa-1-20-22",
    "Bikinis": "aa-1-20-6",
    "Cover-ups": "aa-1-20-7",
    "Rash guards": "aa-1-20-12 aa-1-20-23",
    "Bikini tops": "aa-1-20-24",
    "Lingerie": "aa-1-6",
    "Lingerie > Bodysuits": "aa-1-6-1",
    "Bras": "aa-1-6-3 aa-1-7-1",
    "Women > Briefs": "aa-1-6-11",
    "Hosiery": "aa-1-6-6",
    "Men > Underwear": "aa-1-8",
    "Men > Undershirts": "aa-1-8-2",
    "Men > Boxers": "aa-1-8-3",
    "Boys > Underwear": "aa-1-3",
    "Boys > Briefs": "aa-1-3-2",
    "Girls > Underwear": "aa-1-5",
    "Girls > Briefs": "aa-1-5-2",
    "Socks": "aa-1-18",
    "Baby": "aa-1-2",
    "Baby > Bottoms": "aa-1-2-1",
    "Baby > Dresses": "aa-1-2-3",
    "Baby > Outerwear": "aa-1-2-4",
    "Baby > Sleepwear": "aa-1-2-6",
    "Baby > Socks": "aa-1-2-7",
    "Baby > Swimwear": "aa-1-2-8",
    "Baby > Tops": "aa-1-2-9",
    "Baby > Jumpsuits": "aa-1-2-10",
    "Baby > Underwear": "aa-1-2-11",
    "Baby > Accessories": "aa-2-2",
    "Accessories": "aa-2",
    "Belts": "aa-2-6",
    "Gloves": "aa-2-13",
    "Hats": "aa-2-17 aa-2-18",
    "Scarves": "aa-2-26",
    "Sunglasses": "aa-2-27",
    "Jewelry": "aa-6",
    "Bags & Wallets": "aa-5",
    "Bags": "aa-5-4 lb-2 lb-6 lb-7 lb-10",
    "Wallets": "aa-5-5",
    "Backpacks": "lb-1",
    "Totes": "lb-11 lb-13",
    "Shoes": "aa-8",
}
PATH_OF = {
    name: path for table in (GOOGLE, SHOPIFY) for path, ids in table.items() for name in ids.split()
}
# An id stands where a path begins. Each taxonomy's own list puts the path after it.
START, END = r"(?:^|(?<=[,;|]))\s*", r"(?:\s+[-:]\s+(?=\D)|(?=\s*(?:$|[>,;|])))"
GOOGLE_ID = re.compile(rf"{START}(\d{{1,6}})(?:\.0)?{END}")
GROUPED_ID = re.compile(r"^(\d{1,3})[,.\s](\d{3})(?=$| >)")  # as a spreadsheet writes 2271
SHOPIFY_ID = re.compile(
    rf"{START}(?:gid://shopify/\w+/([a-z]{{2}})|([a-z]{{2}}(?=-)))((?:-\d+)*){END}"
)


def spelled_out(category: str, *, google: bool) -> str:
    """The cell with paths in place of ids. A shop's own numbers are not `google`, and stay."""

    def replaced(found: re.Match[str], path: str | None) -> str:
        labelled = found[0][-1].isspace()
        return found[0] if path is None else "" if labelled else path

    def shopify(found: re.Match[str]) -> str:
        parts = f"{found[1] or found[2]}{found[3]}".split("-")
        ancestors = ("-".join(parts[:depth]) for depth in range(len(parts), 0, -1))
        return replaced(found, next((PATH_OF[a] for a in ancestors if a in PATH_OF), None))

    if google:
        category = GROUPED_ID.sub(r"\1\2", category)
        category = GOOGLE_ID.sub(lambda id_: replaced(id_, PATH_OF.get(id_[1], UNWORN)), category)
    return SHOPIFY_ID.sub(shopify, category)
