/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything that differs between the supported kernels. */
#ifndef SIMHCA_COMPAT_H
#define SIMHCA_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/netdevice.h>
#include <rdma/ib_verbs.h>

#define KERNEL_BEFORE(major, minor) (KERNEL_MAJOR * 100 + KERNEL_MINOR < (major) * 100 + (minor))

#if KERNEL_BEFORE(5, 13)
#define compat_port_num u8
#else
#define compat_port_num u32
#endif

#if KERNEL_BEFORE(5, 14)
#define alloc_hw_port_stats alloc_hw_stats
#endif

static inline void compat_set_device_group(struct ib_device *ibdev,
					   const struct attribute_group *group)
{
#if KERNEL_BEFORE(5, 14)
	rdma_set_device_sysfs_group(ibdev, group);
#else
	ibdev->ops.device_group = group;
#endif
}

#if KERNEL_BEFORE(5, 15)
/* The driver allocates QPs. These wrap the methods of later kernels. */
static inline struct ib_qp *
compat_alloc_qp(struct ib_pd *pd, struct ib_qp_init_attr *init, size_t size,
		int (*create)(struct ib_qp *, struct ib_qp_init_attr *, struct ib_udata *))
{
	struct ib_qp *qp = kzalloc(size, GFP_KERNEL);
	int err;

	if (!qp)
		return ERR_PTR(-ENOMEM);
	qp->device = pd->device;
	qp->qp_type = init->qp_type;
	qp->send_cq = init->send_cq;
	qp->recv_cq = init->recv_cq;
	qp->srq = init->srq;
	err = create(qp, init, NULL);
	if (!err)
		return qp;
	kfree(qp);
	return ERR_PTR(err);
}

#define COMPAT_DEFINE_QP_OPS(type, create, destroy)                                           \
	static struct ib_qp *compat_create_qp(struct ib_pd *pd, struct ib_qp_init_attr *init, \
					      struct ib_udata *udata)                         \
	{                                                                                     \
		return compat_alloc_qp(pd, init, sizeof(struct type), create);                \
	}                                                                                     \
	static int compat_destroy_qp(struct ib_qp *qp, struct ib_udata *udata)                \
	{                                                                                     \
		destroy(qp, udata);                                                           \
		kfree(qp);                                                                    \
		return 0;                                                                     \
	}                                                                                     \
	const struct ib_device_ops type##_lifetime_ops = {                                    \
		.create_qp = compat_create_qp,                                                \
		.destroy_qp = compat_destroy_qp,                                              \
	}
#else
#define COMPAT_DEFINE_QP_OPS(type, create, destroy)        \
	const struct ib_device_ops type##_lifetime_ops = { \
		.create_qp = create,                       \
		.destroy_qp = destroy,                     \
		INIT_RDMA_OBJ_SIZE(ib_qp, type, ibqp),     \
	}
#endif

#if KERNEL_BEFORE(5, 16)
/* With the name as its only member, an array of these is an array of names. */
struct rdma_stat_desc {
	const char *name;
};

#define compat_stat_descs(descs) (&(descs)->name)
#else
#define compat_stat_descs(descs) (descs)
#endif

#if KERNEL_BEFORE(5, 19)
#define kernel_cap_flags device_cap_flags
#define IBK_LOCAL_DMA_LKEY IB_DEVICE_LOCAL_DMA_LKEY
#define IBK_UD_TSO IB_DEVICE_UD_TSO
#define IBK_VIRTUAL_FUNCTION IB_DEVICE_VIRTUAL_FUNCTION
#endif

#if KERNEL_BEFORE(6, 1)
#define netif_napi_add(dev, napi, poll) netif_napi_add(dev, napi, poll, NAPI_POLL_WEIGHT)
#endif

#if KERNEL_BEFORE(6, 11)
#define compat_cq_udata struct ib_udata
#else
#define compat_cq_udata struct uverbs_attr_bundle
#endif

#if KERNEL_BEFORE(6, 13)
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*fn)(struct hrtimer *), clockid_t clock,
				 enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = fn;
}
#endif

#if KERNEL_BEFORE(6, 17)
#define COMPAT_REG_MR_TAIL struct ib_udata *udata
#else
#define COMPAT_REG_MR_TAIL struct ib_dmah *dmah, struct ib_udata *udata
#endif

#endif
