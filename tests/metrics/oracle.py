"""Every metric straight from its definition: float64, whole pictures, one metric at a time.

The tests check the library against this, and the benchmark races it. `a` is the infrared, `b` the
visible and `f` the fused picture.
"""

import cv2
import numpy as np

EPS = 2.0**-52
C1, C2 = 2.55**2, 7.65**2
ZERO, REPLICATE, MIRROR = cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT_101


def evaluate(infrared, visible, fused, names):
    with np.errstate(all="ignore"):
        return {
            name: float(METRICS[name](*(x.astype(np.float64) for x in (infrared, visible, fused))))
            for name in names
        }


def sobel(x, border, centre=2.0):
    d, w = np.array([-1.0, 0, 1]), np.array([1.0, centre, 1])
    gx = cv2.sepFilter2D(x, -1, d, w, borderType=border)
    gy = cv2.sepFilter2D(x, -1, w, d, borderType=border)
    return gx, gy, np.sqrt(gx * gx + gy * gy)


def gauss(n, s):
    w = np.exp(-((np.arange(n) - n // 2) ** 2) / (2 * s * s))
    return w / w.sum()


def valid(x, w):
    r = len(w) // 2
    return cv2.sepFilter2D(x, -1, w, w)[r:-r, r:-r]


def sig(x, top, k, m):
    return top / (1 + np.exp(-k * (x - m)))


def ratio(x, y):
    return np.minimum(x, y) / np.maximum(x, y)


def pearson(x, y):
    x, y = x - x.mean(), y - y.mean()
    return (x * y).sum() / np.sqrt((x * x).sum() * (y * y).sum())


def entropy(v):
    v = v[v != 0]
    return -(v * np.log2(np.abs(v))).sum()


def sf(a, b, f):
    return np.sqrt(((np.diff(f, axis=0) ** 2).sum() + (np.diff(f, axis=1) ** 2).sum()) / f.size)


def ag(a, b, f):
    dy, dx = np.gradient(f)
    return np.sqrt((dx * dx + dy * dy) / 2).sum() / ((f.shape[0] - 1) * (f.shape[1] - 1))


def qabf(a, b, f):
    def edges(x):
        gx, gy, g = sobel(x, ZERO)
        return g, np.where(gx == 0, np.pi / 2, np.arctan(-gy / gx))

    gf, tf = edges(f)
    kept = total = 0
    for g, t in (edges(a), edges(b)):
        strength = np.where(g == gf, gf, ratio(g, gf))
        angle = 1 - np.abs(t - tf) / (np.pi / 2)
        kept += (sig(strength, 0.9994, 15, 0.5) * sig(angle, 0.9879, 22, 0.8) * g).sum()
        total += g.sum()
    return kept / total


def edge_codes(x):
    gx, gy, _ = sobel(x, REPLICATE)
    e = gx * gx + gy * gy
    p = np.pad(e, 1, constant_values=-1)
    across = (np.abs(gx) >= np.abs(gy)) & (e >= p[1:-1, :-2]) & (e > p[1:-1, 2:])
    down = (np.abs(gy) >= np.abs(gx)) & (e >= p[:-2, 1:-1]) & (e > p[2:, 1:-1])
    edges = ((e > 4 * e.mean()) & (across | down)).astype(np.float32)
    bits = 2.0 ** np.arange(9).reshape(3, 3).T
    return cv2.filter2D(edges, -1, bits)[1:-1, 1:-1].astype(np.int32)


def window_scores(s, t):
    def distribution(codes):
        v = (codes[:, None] >> np.arange(9) & 1).astype(float)
        v -= v.min(1, keepdims=True)
        v[v.sum(1) == 0] = 1
        return v / v.sum(1, keepdims=True)

    def h(v):
        v = v.reshape(len(v), -1)
        return -np.where(v != 0, v * np.log2(np.abs(v)), 0).sum(1)

    p, q = distribution(s), distribution(t)
    k = np.arange(1, 10)
    sp, sq = (np.sqrt((k * k * v).sum(1) - (k * v).sum(1) ** 2) for v in (p, q))
    dot = ((p - 1 / 9) * (q - 1 / 9)).sum(1).round(12)
    rho = np.where(dot == 0, 0, dot / (9 * p.std(1) * q.std(1)))
    big_p, big_q = (np.pad(v.cumsum(1), ((0, 0), (1, 0))) for v in (p, q))
    big_p, big_q = big_p[:, :, None], big_q[:, None, :]
    upper, lower = np.minimum(big_p, big_q), np.maximum(big_p + big_q - 1, 0)
    m = np.where(rho[:, None, None] >= 0, upper, lower)
    rho_max = (m - big_p * big_q).sum((1, 2)) / (sp * sq)
    phi = np.where(rho * sp * sq == 0, 0, rho / rho_max)[:, None, None]
    steps = m[:, 1:, 1:] - m[:, :-1, 1:] - m[:, 1:, :-1] + m[:, :-1, :-1]
    joint = phi * steps + (1 - phi) * p[:, :, None] * q[:, None, :]
    apart = h(p) + h(q)
    return np.where(s == t, 1, np.where(apart == 0, 0, 2 * (apart - h(joint)) / apart))


def fmi(a, b, f):
    t = edge_codes(f)
    counts = sum(np.bincount((edge_codes(x) * 512 + t).ravel(), minlength=1 << 18) for x in (a, b))
    pairs = np.flatnonzero(counts)
    return (window_scores(pairs // 512, pairs % 512) * counts[pairs]).sum() / counts.sum()


def ssim_maps(a, b, f):
    w = gauss(11, 1.5)
    mf = valid(f, w)
    vf = valid(f * f, w) - mf * mf
    for x in (a, b):
        m = valid(x, w)
        v, cov = valid(x * x, w) - m * m, valid(x * f, w) - m * mf
        yield (2 * m * mf + C1) * (2 * cov + C2) / ((m * m + mf * mf + C1) * (v + vf + C2)), v


def qw(a, b, f):
    (sa, va), (sb, vb) = ssim_maps(a, b, f)
    flat = 0.5 * (va + vb == 0)
    va, vb = va + flat, vb + flat
    share, c = va / (va + vb), np.maximum(va, vb)
    return (c * (share * sa + (1 - share) * sb)).sum() / c.sum()


def qw_edges(a, b, f):
    return qw(*(sobel(x, ZERO, centre=1.0)[2] for x in (a, b, f)))


def en(x):
    return entropy(np.bincount(x.astype(np.intp).ravel()) / x.size)


def vif(x, f):
    kept = present = 0
    for n in (17, 9, 5, 3):
        w = gauss(n, n / 5)
        if n < 17:
            x, f = (np.ascontiguousarray(valid(v, w)[::2, ::2]) for v in (x, f))
        mx, mf = valid(x, w), valid(f, w)
        vx, vf, cov = valid(x * x, w) - mx**2, valid(f * f, w) - mf**2, valid(x * f, w) - mx * mf
        vx[vx < 1e-10] = 0
        gain = np.where((vx == 0) | (vf < 1e-10) | (cov < 0), 0, cov / (vx + 1e-10))
        noise = np.maximum(vf - gain * cov, 1e-10)
        kept += np.log10(1 + gain * gain * vx / (noise + 2)).sum()
        present += np.log10(1 + vx / 2).sum()
    return kept / present


def exposure_scale(a, b, f):
    box, w = np.ones(11), gauss(11, 1.5)

    def dot(x, y):
        return valid(x * y, box) - valid(x, box) * valid(y, box) / 121

    def cov(x, y):
        return valid(x * y, w) - valid(x, w) * valid(y, w)

    aa, bb, ab = dot(a, a), dot(b, b), dot(a, b)
    ea, eb = np.sqrt(aa) + 0.001, np.sqrt(bb) + 0.001
    r = (np.sqrt(np.abs(aa + bb + 2 * ab)) + EPS) / (np.sqrt(aa) + np.sqrt(bb) + EPS)
    p = np.minimum(np.tan(np.pi * np.minimum(r, 1) / 2), 10)
    wa, wb = (ea / 11) ** p + EPS, (eb / 11) ** p + EPS
    ka, kb = wa / (wa + wb) / ea, wb / (wa + wb) / eb
    norm = np.sqrt(ka * ka * aa + kb * kb * bb + 2 * ka * kb * ab)
    scale = np.where(norm > 0, np.maximum(ea, eb) / norm, 0)
    ka, kb = ka * scale, kb * scale
    vd = ka * ka * cov(a, a) + kb * kb * cov(b, b) + 2 * ka * kb * cov(a, b)
    return ((2 * (ka * cov(a, f) + kb * cov(b, f)) + C2) / (vd + cov(f, f) + C2)).mean()


def ms_ssim(*pictures):
    result = 1
    for power in (0.0448, 0.2856, 0.3001):
        result *= exposure_scale(*pictures) ** (power / 0.6305)
        even = [np.pad(x, [(0, n % 2) for n in x.shape], "edge") for x in pictures]
        pictures = [(x[::2, ::2] + x[1::2, ::2] + x[::2, 1::2] + x[1::2, 1::2]) / 4 for x in even]
    return result


def nabf(a, b, f):
    def edges(x):
        gx, gy, g = sobel(x, MIRROR)
        return g / 8, np.where(g == 0, 0, np.arctan(gx / gy))

    (ga, ta), (gb, tb), (gf, tf) = edges(a), edges(b), edges(f)
    lost = total = 0
    for g, t in ((ga, ta), (gb, tb)):
        strength = np.where(g * gf == 0, 0, ratio(g, gf))
        angle = np.abs(np.abs(t - tf) - np.pi / 2) / (np.pi / 2)
        q = np.sqrt(sig(strength, 0.9999, 19, 0.5) * sig(angle, 0.9995, 22, 0.5))
        w = np.where(g >= 2, g**1.5, 0.001)
        lost += ((1 - q) * w)[(gf > ga) & (gf > gb)].sum()
        total += w.sum()
    return lost / total


def stretch(x):
    return np.floor((x - x.min()) / (x.max() - x.min()) * 255 + 0.5) if x.any() else x


def radii(shape, z):
    rows, columns = (np.fft.fftfreq(n) * n for n in shape)
    return 2 * np.hypot(rows[:, None], columns) / z


def filtered(x, gain):
    return np.ascontiguousarray(np.fft.ifft2(np.fft.fft2(x) * gain).real)


def qcb(a, b, f):
    rad = radii(f.shape, 30)
    gain = np.exp(-((rad / 15.3870) ** 2)) - 0.7622 * np.exp(-((rad / 1.3456) ** 2))

    def blur(x, s):
        w = np.exp(-(np.arange(-15, 16) ** 2) / (2 * s * s)) / np.sqrt(2 * np.pi * s * s)
        return cv2.sepFilter2D(x, -1, w, w, borderType=ZERO)

    def masked(x):
        x = filtered(stretch(x), gain)
        c = np.abs(blur(x, 2) / blur(x, 4) - 1)
        return c**3 / (c**2 + 0.0001)

    ma, mb, mf = masked(a), masked(b), masked(f)
    return ((ma**2 * ratio(ma, mf) + mb**2 * ratio(mb, mf)) / (ma**2 + mb**2)).mean()


def qcv(a, b, f):
    def blocks(x):
        x = np.pad(x, [(0, -n % 16) for n in x.shape])
        return x.reshape(len(x) // 16, 16, -1, 16).sum((1, 3))

    rad = radii(f.shape, 8)
    gain = 2.6 * (0.0192 + 0.144 * rad) * np.exp(-((0.144 * rad) ** 1.1))
    f = stretch(f)
    error = total = 0
    for x in (stretch(a), stretch(b)):
        salience = blocks(sobel(x, ZERO)[2] ** 5)
        error += (salience * blocks(filtered(x - f, gain) ** 2) / 256).sum()
        total += salience.sum()
    return error / total


METRICS = {
    "EI": lambda a, b, f: sobel(f, REPLICATE)[2].mean(),
    "SF": sf,
    "Qabf": qabf,
    "FMI_pixel": fmi,
    "Q_E": lambda a, b, f: qw_edges(a, b, f) ** 2,
    "AG": ag,
    "EN": lambda a, b, f: en(f),
    "SD": lambda a, b, f: f.std(),
    "MI": lambda a, b, f: sum(en(x) + en(f) - en(x * 256 + f) for x in (a, b)),
    "VIF": lambda a, b, f: vif(a, f) + vif(b, f),
    "SCD": lambda a, b, f: pearson(f - b, a) + pearson(f - a, b),
    "CC": lambda a, b, f: (pearson(a, f) + pearson(b, f)) / 2,
    "PSNR": lambda a, b, f: 10 * np.log10(255**2 * 2 / ((a - f) ** 2 + (b - f) ** 2).mean()),
    "SSIM": lambda a, b, f: sum(s.mean() for s, _ in ssim_maps(a, b, f)),
    "MS_SSIM": ms_ssim,
    "Nabf": nabf,
    "Qcb": qcb,
    "Qcv": qcv,
    "Q_E_piella": lambda a, b, f: qw(a, b, f) * qw_edges(a, b, f),
}
