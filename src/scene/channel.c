#include "scene/channel.h"

/* The last key at or before `time`, or else the first. */
static size_t find_key(const Channel *channel, double time)
{
    size_t low = 0, high = channel->key_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (channel->times[middle] <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* `from` is a key's value, followed by its slope out, and the next key's slope in and value. */
static void hermite(const float *from, size_t width, double t, double duration, double *value)
{
    double arrived = t * t * (3 - 2 * t);
    double out = duration * t * (1 - t) * (1 - t), in = duration * t * t * (t - 1);
    for (size_t i = 0; i < width; i++)
        value[i] = real_mix(from[i], from[3 * width + i], arrived) + out * from[width + i] +
                   in * from[2 * width + i];
}

void channel_sample(const Channel *channel, double time, double *value)
{
    time = (float)real_clamp(time, -1e38, 1e38); /* as the keys are, or frame n could just miss key n */
    size_t key = find_key(channel, time), width = channel->width;
    bool cubic = channel->interpolation == INTERPOLATE_CUBIC;
    const float *from = channel->values + (cubic ? 3 * key + 1 : key) * width;
    double start = channel->times[key];
    if (time <= start || key + 1 == channel->key_count || channel->interpolation == INTERPOLATE_STEP) {
        for (size_t i = 0; i < width; i++)
            value[i] = from[i];
        return;
    }
    double duration = channel->times[key + 1] - start, t = (time - start) / duration;
    if (cubic) {
        hermite(from, width, t, duration, value);
    } else if (channel->path == PATH_ROTATION) {
        quaternion_slerp((double[]){from[0], from[1], from[2], from[3]},
                         (double[]){from[4], from[5], from[6], from[7]}, t, value);
    } else {
        for (size_t i = 0; i < width; i++)
            value[i] = real_mix(from[i], from[width + i], t);
    }
}
